"""Commands with a second word, such as `holocyte model list`."""

import argparse
from collections.abc import Callable

Action = Callable[[argparse.Namespace], int | None]


def add_actions(
    parser: argparse.ArgumentParser,
) -> Callable[[str, str, Action], argparse.ArgumentParser]:
    """Returns what adds an action. The chosen one's function is then `args.action`."""
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def add(name: str, purpose: str, run: Action) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=purpose, description=purpose)
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="one JSON object a line"
        )
        action.set_defaults(action=run)
        return action

    return add
