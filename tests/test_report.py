"""`run --html`, read with the standard library's HTML parser."""

from html.parser import HTMLParser
from pathlib import Path

import pytest

ATTACK = "</pre></svg><script>alert(1)</script>$x$&amp;"
BIRDS = "kind,flies\nswift,yes\nswift,yes\nemu,no\n"


class Page(HTMLParser):
    """Each text with the tags around it, and every tag with its attributes."""

    def __init__(self, path="out.html"):
        super().__init__()
        self.open, self.texts, self.tags = [], [], []
        self.feed(Path(path).read_text(encoding="utf-8"))
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.open += [tag] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, text):
        self.texts.append((text, list(self.open)))

    def within(self, tag):
        return [text for text, tags in self.texts if tag in tags]

    def count(self, tag):
        return [name for name, _ in self.tags].count(tag)

    def has_in_order(self, *parts):
        text = "".join(self.within("main"))
        for part in parts:
            assert part in text
            text = text.partition(part)[2]
        return True


@pytest.fixture
def report(cli, write):
    """Runs a script, and checks that the page changes nothing else."""

    def run(script, *options):
        write("birds.csv", BIRDS)
        write("a.abl", script)
        plain = cli("run", "a.abl", *options)
        assert cli("run", "a.abl", *options, "--html", "out.html") == plain
        return plain.status, Page()

    return run


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_comments_statements_answers_and_pictures_are_in_order(report, options):
    script = (
        '## Birds\n# One\n# two.\n#\n# - a `b`\nload "birds.csv"\n## Kinds\nknow x  # aside\n'
        "distribution kind\nprob flies\nknow y\n# The end."
    )
    status, page = report(script, *options)
    assert (status, page.within("h1"), page.within("h2")) == (0, ["Birds"], ["Kinds"])
    assert (page.within("p"), page.within("li")) == (["One two.", "The end."], ["a ", "b"])
    assert page.has_in_order("load", "3 rows", "know x  # aside", "distribution", "2/3", "know y")
    assert page.within("td")[-4:] == ["emu", "0.3333", "swift", "0.6667"]
    assert page.count("svg") == 1 and "emu" in page.within("svg")


def test_a_plot_is_shown_once_in_any_format(report):
    _, page = report('load "birds.csv"\nprob flies\nplot "p.pdf"\ndistribution kind\nplot "d.png"')
    assert page.count("svg") == 2 and page.has_in_order("wrote d.png", "swift")
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    assert len(ids) == len(set(ids))


def test_users_text_stays_text_and_nothing_is_fetched(report, write):
    write("t.csv", f"kind\n<b>$x$&amp;\n{ATTACK}\n")
    _, page = report(
        f'## {ATTACK}\n# {ATTACK}\nload "t.csv" separator "|" # {ATTACK}\ndistribution kind'
    )
    assert all(ATTACK in "".join(page.within(tag)) for tag in ("title", "h1", "p", "td"))
    assert "<b>$x$&amp;" in page.within("svg") and not page.count("script")
    links = [v for _, named in page.tags for key, v in named.items() if key in ("href", "src")]
    assert all(link.startswith(("#", "data:")) for link in links)


def test_missed_expectations_and_warnings_are_at_the_top(report):
    status, page = report('know Flies\nload "birds.csv"\nexpect entails Flies\nexpect entails z')
    assert status == 1 and page.within("nav")[0] == "1 expectation not met"
    assert page.has_in_order("Warning:", "as expected", "entails z", "is not met")


@pytest.mark.parametrize(
    ("script", "parts"),
    [
        (
            "know a\nentails a\nknow b\nuse nil\nknow later",
            ["entailed", "know b", "use nil", "no table"],
        ),
        ("know a\nknow (\n", ["stopped"]),
        ('know a\ninclude "bad.abl"\nknow later', ["know a", "include", "no table called nil"]),
        ('know a\nload "bad.csv"\nknow later', ["know a", "load", "3 cells"]),
    ],
)
def test_the_page_ends_at_an_error(report, write, script, parts):
    write("bad.abl", "use nil")
    write("bad.csv", "a,b\n1,2\n1,2\n1,2,3\n")
    status, page = report(script)
    assert status == 2 and page.within("nav") == ["stopped by an error"]
    assert page.has_in_order(*parts) and "later" not in "".join(page.within("main"))


def test_includes_texts_and_quit(report, write):
    write("b.abl", "entails p")
    write("c.abl", "entails q")
    script = 'know p\ninclude "b.abl"\n# Next\ninclude "c.abl"\nquit\nknow later'
    _, page = report(script, "-c", "know r\nentails r")
    assert page.has_in_order("b.abl", "entails p", "Next", "c.abl", "entails q", "quit", "know r")
    assert "later" not in "".join(page.within("main"))


def test_a_long_table_has_all_its_rows(report, write):
    write("t.csv", "kind\n" + "".join(f"k{n}\n" for n in range(70)))
    _, page = report('load "t.csv"\ndistribution kind')
    assert {f"k{n}" for n in range(70)} <= set(page.within("td"))


def test_aligned_lines_become_a_table(report):
    _, page = report("truth a -> b")
    assert page.within("th") == ["a", "b", "a -> b"]
    assert "".join(page.within("td")) == "TTT" + "TFF" + "FTT" + "FFT"
    assert page.has_in_order("true in 3 of 4 rows")


@pytest.mark.parametrize("out", ["a.abl", "t.html", "link.html", "notes.txt", "nowhere/a.html"])
def test_no_input_is_written_over(cli, write, out):
    files = {"a.abl": 'load "t.html"', "t.html": BIRDS, "notes.txt": "mine"}
    for name, text in files.items():
        write(name, text)
    Path("link.html").symlink_to("a.abl")
    assert cli("run", "a.abl", "--html", out).status == 2
    assert {name: Path(name).read_text() for name in files} == files
