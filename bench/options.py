"""The options that the benchmarks share."""

import argparse


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--ricci", default="build/release/bin/ricci", help="the program")
    return parser
