"""Rewrite rules over symbols. Each replaces a short run with one symbol that means the same."""

from collections.abc import Callable, Sequence

from timely_tips.model.statements.lexer import Symbol
from timely_tips.model.statements.time_words import Kinds

# Takes a symbol for each step of the pattern, and gives the new kinds or else declines with None.
Meaning = Callable[..., Kinds | None]
SKIPPED = Symbol({}, "")  # stands for an optional step that was not there


class Rule:
    """In a pattern, `a|b` is either kind, `a?` is optional, and `>a` must follow but is kept.

    >>> rule = Rule("day dash? day", lambda first, dash, last: {"range": ""})
    >>> rule.rewrite([Symbol({"day": 0}, "sat"), Symbol({"day": 1}, " sun")], set())
    [Symbol(kinds={'range': ''}, text='sat sun')]
    """

    def __init__(self, pattern: str, meaning: Meaning) -> None:
        # Kinds, is optional, is kept. Plain tuples unpack several times as fast as named ones.
        self._steps = [
            (frozenset(step.strip(">?").split("|")), step[-1] == "?", step[0] == ">")
            for step in pattern.split()
        ]
        self._meaning = meaning
        needed = [kinds for kinds, is_optional, _ in self._steps if not is_optional]
        self.first, self.last = needed[0], needed[-1]  # which rule out most texts at a glance

    def rewrite(self, symbols: list[Symbol], present: set[str]) -> list[Symbol]:
        """Apply the rule from left to right, and add the kinds that it makes to `present`.

        A symbol that has just grown is tried again, so one rule for two days reads a whole list.
        """
        lacks = self.first.isdisjoint
        # The list shrinks as it is read, and only ever after the position reached.
        for at, symbol in enumerate(symbols):
            while not lacks(symbol.kinds) and (found := self._match(symbols, at)):
                kinds, end = found
                symbol = Symbol(kinds, "".join([part.text for part in symbols[at:end]]))
                symbols[at:end] = [symbol]
                present.update(kinds)
                if end == at + 1:
                    break
        return symbols

    def _match(self, symbols: list[Symbol], at: int) -> tuple[Kinds, int] | None:
        matched, end = [], at
        for kinds, is_optional, is_kept in self._steps:
            if at < len(symbols) and not kinds.isdisjoint(symbols[at].kinds):
                matched.append(symbols[at])
                at += 1
                end = end if is_kept else at
            elif is_optional:
                matched.append(SKIPPED)
            else:
                return None
        meant = self._meaning(*matched)
        return (meant, end) if meant else None


def rewritten(symbols: list[Symbol], rules: Sequence[Rule]) -> list[Symbol]:
    """Apply each rule in turn. The first step of a pattern is never optional."""
    present = kinds_among(symbols)
    lacks = present.isdisjoint
    for rule in rules:
        if not (lacks(rule.first) or lacks(rule.last)):
            rule.rewrite(symbols, present)
    return symbols


def kinds_among(symbols: Sequence[Symbol]) -> set[str]:
    return {kind for symbol in symbols for kind in symbol.kinds}
