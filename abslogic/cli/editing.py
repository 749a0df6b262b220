"""The prompt: completion, highlighting, history and continued lines."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer

from abslogic.engine import Engine
from abslogic.formula.values import spell_name, spell_value
from abslogic.script.manual import help_entry, help_words
from abslogic.script.registry import statement
from abslogic.syntax.lexer import read_name
from abslogic.syntax.parser import is_unfinished, language, next_words

_MOST_OFFERED = 200
_STYLES = {
    **dict.fromkeys(["NUMBER", "SIGNED", "DATE", "TIME_OF_DAY", "TRUTH", "CODE"], "ansicyan"),
    **dict.fromkeys(
        ["_AND", "OR", "BAR", "XOR", "_NOT", "_IMPLIES", "_IFF", "COMPARATOR", "_IN"], "ansiyellow"
    ),
    **dict.fromkeys(["QUANTIFIER", "QUANTIFIER_SIGN", "_GIVEN"], "ansimagenta"),
    "STRING": "ansigreen",
}


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def fragments(number: int) -> StyleAndTextTuples:
            line, end = document.lines[number], 0
            styled: StyleAndTextTuples = []
            for token in language().tokens(line):
                opens = not styled and not number and token.text in help_words()
                style = "bold ansiblue" if opens else _STYLES.get(token.type, "")
                styled += ("ansibrightblack", line[end : token.start]), (style, token.text)
                end = token.start + len(token.text)
            return styled

        return fragments


class Suggester(Completer):
    """Completes keywords, names, values and paths, by what the grammar allows at the cursor."""

    def __init__(self, engine: Callable[[], Engine]) -> None:
        self._engine = engine

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        path, about = re.match(r'[^"]*"([^"]*)$', text), _statement_of(text)
        if path and about and about.takes_path:
            yield from PathCompleter(expanduser=True).get_completions(Document(path[1]), event)
            return
        quoted = [mark for mark in '"`' if text.count(mark) % 2]
        start = text.rindex(quoted[0]) if quoted else re.search(r"(\w[\w-]*)?$", text).start()  # type: ignore[union-attr]
        typed = text[start:].casefold().lstrip('"`')
        offered = self._words(text[:start], typed)
        words = (w for w in offered if w.casefold().lstrip('"`').startswith(typed))
        for word in dict.fromkeys(islice(words, _MOST_OFFERED)):
            yield Completion(word, start - len(text))

    def _words(self, before: str, typed: str) -> Iterable[str]:
        """List what may follow the text `before`, where the next word starts with `typed`."""
        engine, tokens = self._engine(), list(language().tokens(before))[:-1]
        keywords, takes_name = next_words(tokens)
        if not takes_name:
            return keywords
        texts = [token.text for token in tokens]
        about = _statement_of(before)
        choices, naming = (about.choices, about.names) if about else ({}, {})
        if texts[-1] in choices:
            return choices[texts[-1]]
        listed = tokens[-1].type == "COMMA" and "given" not in texts
        opener = next((t for t in reversed(texts) if t in naming), "") if listed else texts[-1]
        if opener in naming:
            return [spell_name(name) for kind in naming[opener] for name in engine.names(kind)]
        in_set = texts.count("{") > texts.count("}")
        if in_set or tokens[-1].type == "COMPARATOR":
            at = max(i for i, token in enumerate(tokens) if token.type in ("_IN", "COMPARATOR")) - 1
            at -= 3 if texts[at] == ")" else 0  # past the term, as in colour(tom)
            values = engine.values(read_name(tokens[at]))
            plain = typed.partition("\\")[0]  # filter first, as spelling 100,000 values is slow
            likely = (v for v in values if not isinstance(v, str) or v.casefold().startswith(plain))
            return map(spell_value, likely)
        return [*map(spell_name, engine.names("attributes")), "forall", "exists", "not"]


def _statement_of(text: str) -> statement | None:
    """Find the registration of the statement that the text starts with, past any `expect`."""
    words = (word for word in text.split() if word not in ("expect", "not"))
    keyword = next(words, "")
    return help_entry(keyword) if keyword in help_words() else None


def _history() -> History:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = Path(state) / "abslogic" / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # statements can hold the cells of private rows
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


def prompt(engine: Callable[[], Engine]) -> Callable[[], str]:
    """Make a function that reads one statement from the terminal."""
    keys = KeyBindings()

    @keys.add("enter")
    def _(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        # An empty line gives up on a statement that will not end.
        if is_unfinished(buffer.text) and buffer.document.lines[-1].strip():
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    session: PromptSession[str] = PromptSession(
        "abl> ",
        multiline=True,
        prompt_continuation=" ... ",
        key_bindings=keys,
        lexer=None if os.environ.get("NO_COLOR") else Highlighter(),
        completer=Suggester(engine),
        complete_while_typing=False,
        history=_history(),
        auto_suggest=AutoSuggestFromHistory(),
    )
    return session.prompt
