import drift
import runtime_case


class Drift(drift.Drift, runtime_case.RuntimeCase):
    pass


runtime_case.main("crun")
