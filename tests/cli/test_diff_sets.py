"""The arguments that diff prints are exactly those that differ."""

import itertools
import operator
import random
import re

import harness
from harness import profile, rule

TOP = 2**64 - 1
OPERATORS = {name.upper(): getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def denied(*conditions, name="getpid"):
    """One rule for each list of conditions."""
    return profile("ALLOW", *(rule(name, "ERRNO", *each) for each in conditions))


def meets(args, index, op, value, expected=0):
    if op == "MASKED_EQ":
        return args[index] & value == expected
    return OPERATORS[op](args[index], value)


def in_term(args, term):
    def passes(test):
        return test["low"] <= args[test["index"]] & test["mask"] <= test["high"]

    wanted = [test for test in term if not test["excludes"]]
    return not any(passes(test) for test in term if test["excludes"]) and all(
        any(passes(other) for other in wanted if other["index"] == test["index"]) for test in wanted
    )


def as_python(label):
    def members(match):
        operand, negation, listed = match.groups()
        tests = [
            f"{operand} {each}"
            if each.startswith(">=")
            else f"{each.split('..')[0]} <= {operand} <= {each.split('..')[-1]}"
            for each in listed.split(", ")
        ]
        return f"({negation or ''}({' or '.join(tests)}))"

    text = re.sub(r"(arg\d|\(arg\d & \w+\)) (not )?in \{(.*?)\}", members, label)
    return compile(text.replace("&&", "and").replace("||", "or"), "label", "eval")


class Sets(harness.Case):
    def words(self, a, b):
        self.write("a", a)
        self.write("b", b)
        return "diff", "a", "b", "--arch", "x86_64"

    def body(self, a, b):
        lines = self.scbpf(*self.words(a, b), status=1).stdout.splitlines()
        return " ".join(" ".join(lines[2:-1]).split())

    def test_sets_read_as_they_were_written(self):
        for conditions, expected in [
            ([[(1, "NE", 9)]], "arg1 != 9"),
            ([[(0, "LT", 8)]], "arg0 <= 7"),
            ([[(0, "GT", 2**40)], [(0, "EQ", 5)]], "arg0 in {5, >= 0x10000000001}"),
            ([[(0, "EQ", v)] for v in (1, 3, 5, 7, 10, 11, 12)], "arg0 in {1, 3, 5, 7, 10..12}"),
            ([[(2, "MASKED_EQ", 0x7E020000, 0)]], "(arg2 & 0x7e020000) == 0"),
            ([[(2, "MASKED_EQ", m, m)] for m in (4, 0x100)], "(arg2 & 0x104) != 0"),
            ([[(0, "EQ", 1)], [(1, "EQ", 2)]], "arg1 == 2 || arg0 == 1"),
            ([[(0, "EQ", 16), (2, "NE", 9)]], "arg0 == 16 && arg2 != 9"),
        ]:
            with self.subTest(expected):
                self.assertEqual(
                    self.body(denied(), denied(*conditions)), f"x86_64: getpid({expected})"
                )

    def test_a_mask_with_an_exception(self):
        a, b = denied([(0, "EQ", 3)]), denied([(0, "MASKED_EQ", 0xFF, 3)])
        self.assertEqual(self.body(a, b), "x86_64: getpid((arg0 & 0xff) == 3 && arg0 != 3)")

    def test_every_family_is_named_once_for_all_abis(self):
        a = profile("ALLOW", architectures=["SCMP_ARCH_X32"])
        b = {
            **a,
            "syscalls": [
                rule("socket", "ERRNO", (0, op, v))
                for op, v in [("EQ", 38), ("EQ", 40), ("GE", 50)]
            ],
        }
        self.assertEqual(
            self.body(a, b), "x32, x86_64: socket(arg0 in {38 AF_ALG, 40 AF_VSOCK, >= 50})"
        )

    def test_a_long_set_is_cut_short_and_says_so(self):
        values = [7 * i * i + 1 for i in range(300)]
        b = denied(*([(1, "EQ", value)] for value in values))
        self.assertTrue(self.body(denied(), b).endswith("; cut short: more differ)"))
        (found,) = self.json(*self.words(denied(), b), status=1)["differences"]
        self.assertTrue(found["cut_short"])
        listed = [(test["low"], test["high"]) for test in found["terms"][0]]
        self.assertEqual(listed, [(value, value) for value in values[:256]])

    def check_exact(self, sides, calls):
        words = self.words(*(denied(*side) for side in sides))
        found = {d["change"]: d for d in self.json(*words, status=None)["differences"]}
        text = " ".join(self.scbpf(*words, status=None).stdout.split())
        labels = dict(re.findall(r"\((looser|stricter)\) x86_64: getpid(\(.*?\)|) [AEb]", text))
        self.assertEqual(labels.keys(), found.keys())
        self.assertFalse(any(each["cut_short"] for each in found.values()), sides)
        printed = {change: as_python(label or "True") for change, label in labels.items()}
        for args in calls:
            a, b = (any(all(meets(args, *c) for c in each) for each in side) for side in sides)
            wanted = {"stricter" if b else "looser"} if a != b else set()
            names = {f"arg{i}": value for i, value in enumerate(args)}
            by_text = {change for change, code in printed.items() if eval(code, names)}
            by_json = {c for c, d in found.items() if any(in_term(args, t) for t in d["terms"])}
            self.assertEqual((by_text, by_json), (wanted, wanted), (sides, args, text))
        return len(found)

    def test_random_sets_are_exact(self):
        # Conditions see the low four bits, bit 40, and whether any other is set: all are tried.
        pick = random.Random(14)
        values = [high | low for high in (0, 0x10, 2**40, TOP - 15) for low in range(16)]

        def condition(index):
            if pick.random() < 0.35:
                mask = pick.randrange(1, 16) | pick.choice((0, 0, 2**40))
                return index, "MASKED_EQ", mask, pick.getrandbits(64) & mask
            return index, pick.choice(list(OPERATORS)), pick.randrange(15)

        def side():
            chosen = (pick.choice(([0], [0], [1], [0, 1])) for _ in range(pick.randrange(4)))
            return [[condition(index) for index in indexes] for indexes in chosen]

        calls = list(itertools.product(values, repeat=2))
        sets = sum(self.check_exact((side(), side()), calls) for _ in range(40))
        self.assertGreater(sets, 40)


harness.main()
