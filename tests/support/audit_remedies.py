"""Edits a profile as a remedy of audit says, word for word. Words that it cannot follow fail."""

import json
import operator
import re

from harness import rule

CONDITION = r"(\{[^{}]*\})"
NAMES = r"(\w+(?:(?:, | and )\w+)*)"
WHERE = r"where ((?:arg\d(?: & \d+)? [!=]= \d+(?: and )?)+)"
# Where a remedy leaves the values to the author.
SMALL_VALUES = range(18)
OPERATORS = {"EQ": operator.eq, "NE": operator.ne, "LT": operator.lt, "LE": operator.le,
             "GT": operator.gt, "GE": operator.ge}  # fmt: skip
STEPS = []


def listed(text):
    return re.split(", | and ", text)


def holds(condition, value):
    op = condition["op"].removeprefix("SCMP_CMP_")
    if op == "MASKED_EQ":
        return value & condition["value"] == condition.get("valueTwo", 0) & condition["value"]
    return OPERATORS[op](value, condition["value"])


def parse_tests(text):
    for index, mask, sign, value in re.findall(r"arg(\d)(?: & (\d+))? ([!=])= (\d+)", text or ""):
        if mask:
            yield int(index), "MASKED_EQ", int(mask), int(value)
        else:
            yield int(index), "NE" if sign == "!" else "EQ", int(value)


def step(pattern):
    return lambda function: STEPS.append((pattern, function))


class Edit:
    def __init__(self, document, finding):
        self.document = document
        self.rules = document["syscalls"]
        place = re.match(r"\$\.syscalls\[(\d+)\]\.names\[(\d+)\]", finding["path"])
        self.blamed = place and self.rules[int(place[1])]
        self.name = place and self.blamed["names"][int(place[2])]

    def rules_of(self, name, allowing=None):
        named = (each for each in self.rules if name in each["names"])
        return [r for r in named if allowing in (None, r["action"] == "SCMP_ACT_ALLOW")]

    def take_out(self, names, allowing=None):
        for name in names:
            for each in self.rules_of(name, allowing):
                each["names"] = [other for other in each["names"] if other != name]

    def add(self, names, action, *args, **more):
        self.rules.append(rule(" ".join(names), action, *args, **more))

    def deny(self, names, *args):
        """With the action of the rule that the finding is at."""
        self.rules.append({**self.blamed, "names": names, "args": rule("", "", *args)["args"]})

    def list_values(self, name, index, mask=None, leave_out=lambda args: False):
        for each in self.rules_of(name, allowing=True):
            each["names"] = [other for other in each["names"] if other != name]
            own = [c for c in each["args"] if c["index"] == index]
            others = [c for c in each["args"] if c not in own]
            for value in SMALL_VALUES:
                if all(holds(c, value) for c in own) and value & (mask or value) == value:
                    test = ("MASKED_EQ", mask, value) if mask else ("EQ", value)
                    if not leave_out(value):
                        self.add([name], "ALLOW", (index, *test))
                        self.rules[-1]["args"] += others

    @step(rf"compare only [\w ]+: deny with {CONDITION}, and likewise for any other value")
    def replace_condition(self, text):
        new = json.loads(text)
        self.blamed["args"] = [
            new if c["index"] == new["index"] else c for c in self.blamed["args"]
        ]

    @step(rf"add a rule that denies the high bits, with {CONDITION}")
    def deny_high_bits(self, text):
        self.rules.append({**self.blamed, "args": [json.loads(text)]})

    @step(r"in the rules that allow it, list the values of argument (\d) with SCMP_CMP_"
          r"(?:EQ|EQ, LT or LE, in place of .*|MASKED_EQ and the mask (\d+))")  # fmt: skip
    def list_allowed_values(self, index, mask):
        self.list_values(self.name, int(index), mask and int(mask))

    @step(r"allow (\w+) only for values listed with SCMP_CMP_EQ, and not (where .*)")
    def list_values_but(self, name, text):
        keys = [next(parse_tests(each)) for each in text.split(", nor ")]
        self.list_values(name, keys[0][0], leave_out=lambda v: v in [key[-1] for key in keys])

    @step(rf"deny {NAMES} too")
    def deny_too(self, names):
        self.deny(listed(names))

    @step(rf"deny (\w+)(?: {WHERE})?")
    def deny_where(self, name, tests):
        self.deny([name], *parse_tests(tests))

    @step(rf"allow (\w+) only {WHERE}")
    def allow_only_where(self, name, tests):
        self.take_out([name], allowing=True)
        self.add([name], "ALLOW", *parse_tests(tests))

    @step(rf"take {NAMES} out of the rules that (allow|deny) (?:it|them)")
    def take_out_of(self, names, verb):
        self.take_out(listed(names), verb == "allow")

    @step(r"put the same conditions on (.*)")
    def copy_conditions(self, text):
        for index, name in re.findall(r"argument (\d) of (\w+)", text):
            self.take_out([name])
            args = [{**each, "index": int(index)} for each in self.blamed["args"]]
            self.rules.append({**self.blamed, "names": [name], "args": args})

    @step(r"(deny each bit of|deny calls without the bit) (\w+) in argument (\d) of (\w+), by \w+")
    def deny_bits(self, verb, mask, index, name):
        for bit in (1 << shift for shift in range(32) if int(mask, 0) >> shift & 1):
            self.deny([name], (int(index), "MASKED_EQ", bit, bit if "each" in verb else 0))

    @step(r"allow only calls (with|without) the bits? (\w+) in argument (\d) of (\w+), by \w+")
    def allow_bits(self, word, mask, index, name):
        self.take_out([name])
        mask = int(mask, 0)
        self.add([name], "ALLOW", (int(index), "MASKED_EQ", mask, mask if word == "with" else 0))

    @step(rf"give {NAMES} (?:one rule, with SCMP_ACT_ERRNO(?:,| and) )?errnoRet (\d+).*")
    def give_errno(self, names, number):
        self.take_out(listed(names))
        self.add(listed(names), "ERRNO", errnoRet=int(number))

    @step(r"name the defunct (\w+) in that rule too, or libseccomp loses the other rules")
    def name_too(self, name):
        self.rules[-1]["names"].append(name)

    @step(rf"allow {NAMES}(, in place of any rule that denies (?:it|them))?")
    def allow(self, names, replacing):
        if replacing:
            self.take_out(listed(names), allowing=False)
        self.add(listed(names), "ALLOW")

    @step(rf"allow (\w+) with {CONDITION}")
    def allow_with(self, name, text):
        self.rules.append({**rule(name, "ALLOW"), "args": [json.loads(text)]})

    @step(rf"copy the rules of (\w+) to (\w+)((?:, index \d as \d)*)(?: with {CONDITION})?")
    def copy_rules(self, older, newer, moves, text):
        moved = {int(a): int(b) for a, b in re.findall(r"(\d) as (\d)", moves)}
        for each in self.rules_of(older):
            args = [{**c, "index": moved.get(c["index"], c["index"])} for c in each["args"]]
            extra = [json.loads(text)] if text else []
            self.rules.append({**each, "names": [newer], "args": args + extra})

    @step(r"leave (\w+) out of the architectures(?::.*)?")
    def leave_out(self, abi):
        self.document["architectures"].remove("SCMP_ARCH_" + abi.upper())

    @step(r"correct the index, which counts from 0, or remove the condition")
    def correct_index(self):
        self.blamed["args"][0]["index"] -= 1

    @step(r"use SCMP_ACT_KILL_PROCESS in its place")
    def kill_process(self):
        place, key = (self.blamed, "action") if self.blamed else (self.document, "defaultAction")
        place[key] = "SCMP_ACT_KILL_PROCESS"

    @step(r"(?:it also stops|a runtime drops|no other rule|programs for|if the runtime's|& stands"
          r"|or set noNewPrivileges|for .*, ENOSYS will do|ENOSYS would|but keep).*")  # fmt: skip
    def remark(self):
        pass


def apply(document, finding):
    """The document must be as harness.profile() makes it."""
    edit = Edit(document, finding)
    for clause in finding["remedy"].split("; "):
        steps = ((re.fullmatch(pattern, clause), function) for pattern, function in STEPS)
        match, function = next((each for each in steps if each[0]), (None, None))
        assert match, f"cannot follow: {clause}"
        function(edit, *match.groups())
    document["syscalls"] = [each for each in edit.rules if each["names"]]
