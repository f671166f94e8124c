import os

from reception import Reception
from runtime_case import RuntimeCase, main


class Crun(Reception, RuntimeCase):
    software = "crun"


main(os.environ.get("CRUN", "crun"))
