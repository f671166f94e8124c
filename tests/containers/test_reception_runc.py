import os

from reception import Reception
from runtime_case import RuntimeCase, main


class Runc(Reception, RuntimeCase):
    software = "runc"


main(os.environ.get("RUNC", "runc"))
