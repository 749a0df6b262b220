"""Statements about arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from abslogic.engine.state import State, Text, as_name, change, look_up, query
from abslogic.errors import Error
from abslogic.formula.flags import with_flags
from abslogic.formula.rules import Rule
from abslogic.formula.values import spell_name

if TYPE_CHECKING:
    from abslogic.argumentation.status import Attack, Status


class ArgumentStatements(State):
    @change
    def argument(self, rule: Text | Rule, *, label: str) -> None:
        """State a rule as an argument, which a more specific one can defeat."""
        from abslogic.argumentation.status import Argument, ruled_out

        formula = self._rule(rule)
        flags = self._knowledge.check(formula) or set()
        argument = Argument(as_name(label), Rule.of(formula))
        if label in self._argument_keys:
            if self._arguments.entries[self._argument_keys[label]] == argument:
                return
            hint = f"choose another, or first say: forget {spell_name(label)}"
            raise Error(f"the label {spell_name(label)} is taken", hint=hint, about=label)
        if not self._generalities(flags).allows(with_flags(argument.rule.condition, flags)):
            raise ruled_out(argument)
        self._argument_keys[label] = key = self._arguments.issue()
        self._arguments.put(key, argument)

    def arguments(self, theory: str) -> None:
        """State a theory's rules as arguments, labelled THEORY_1, THEORY_2 and so on."""
        with self._clock, self._as_one_step():
            for number, rule in enumerate(look_up("theory", theory, self._theories), start=1):
                self.argument(rule, label=f"{theory}_{number}")

    @query
    def attacks(self, attacker: str, target: str) -> Attack:
        """Whether one argument defeats or blocks another."""
        from abslogic.argumentation.status import Attack

        keys = [look_up("argument", label, self._argument_keys) for label in (attacker, target)]
        pair = [self._arguments.entries[key] for key in keys]
        return Attack(pair, self._framework(pair))

    @query
    def status(self, label: str | None = None, *, with_rows: bool = False) -> Status:
        """Which arguments are accepted. `with_rows` adds all the rules that the table derives."""
        from abslogic.argumentation.status import Status

        arguments = self._arguments.at()
        asked = list(range(len(arguments)))
        if label is not None:
            look_up("argument", label, self._argument_keys)
            asked = [index for index in asked if arguments[index].label == label]
        if with_rows:
            arguments, framework = self._with_derivable()
        else:
            framework = self._framework(arguments)
        return Status(arguments, framework, framework.marks(), asked)
