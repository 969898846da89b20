"""Random used facts with their sentences, to judge precision by reading.

kgbuild export --format jsonl | python -m benchmarks.sample setups|software [--seed N] [--uncatalogued]
"""

import argparse
import json
import random
import sys

_FIELDS = {"setups": ("device", "count", "memory_gb", "memory_source"), "software": ("name", "version")}
_CONTEXT = 110


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=_FIELDS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--uncatalogued", action="store_true", help="only names that no catalogue has")
    arguments = parser.parse_args()
    facts = [
        fact for line in sys.stdin for fact in json.loads(line)[arguments.kind] if fact["role"] == "used"
    ]
    facts = [fact for fact in facts if not (arguments.uncatalogued and fact["catalogued"])]
    sample = random.Random(arguments.seed).sample(facts, min(100, len(facts)))
    for number, fact in enumerate(sample, start=1):
        evidence = fact["evidence"][0]
        start, end = evidence["marks"][0][0], evidence["marks"][-1][1]
        stated = " ".join(str(fact[field]) for field in _FIELDS[arguments.kind])
        print(number, stated, "|", evidence["text"][max(0, start - _CONTEXT) : end + _CONTEXT])


if __name__ == "__main__":
    main()
