"""The style sheet of a report. Lines wrap and pictures shrink, so that nothing is cut off."""

STYLE = """
:root { color-scheme: light; --ink: #1d2530; --dim: #5c6673; --line: #d9dee5; --blue: #245a99; }
* { box-sizing: border-box; }
body { max-width: 58rem; margin: 0 auto; padding: 2.5rem 1.25rem; color: var(--ink);
  background: #fff; overflow-wrap: break-word; -webkit-text-size-adjust: 100%;
  font: 16px/1.55 system-ui, -apple-system, "Segoe UI", Roboto, Helvetica, Arial, sans-serif; }
header { border-bottom: 3px solid var(--blue); padding-bottom: .8rem; margin-bottom: 1.5rem; }
h1 { font-size: 1.9rem; line-height: 1.2; margin: 0; }
h2 { font-size: 1.35rem; margin: 2.4rem 0 .6rem; }
h3 { font-size: 1.1rem; margin: 1.8rem 0 .5rem; }
main > p { margin: .7rem 0; }
section + p { margin-top: 2rem; }
nav a { display: inline-block; margin: .7rem .5rem 0 0; padding: .15rem .7rem; border-radius: 1rem;
  font-size: .875rem; font-weight: 600; text-decoration: none; }
footer { margin-top: 2.5rem; color: var(--dim); font-size: .8rem; }
pre, code { font-family: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace; }
code { font-size: .9em; }
pre { margin: 0; font-size: .84rem; line-height: 1.5; white-space: pre-wrap; overflow-wrap: anywhere; }
pre > span { display: block; padding-left: calc((var(--in, 0) + 2) * 1ch);
  text-indent: calc((var(--in, 0) + 2) * -1ch); }
section { margin: .9rem 0; border: 1px solid var(--line); border-radius: 6px; }
section > * { margin: 0; padding: .65rem 1rem; }
section > * + * { border-top: 1px solid var(--line); }
section > :first-child { border-radius: 5px 5px 0 0; }
section > :last-child { border-bottom-left-radius: 5px; border-bottom-right-radius: 5px; }
.statement { background: #f4f6f9; }
.statement b { color: var(--blue); }
.statement i, .plain, summary { color: var(--dim); }
.answer > pre:first-child > span:first-child { font-weight: 700; }
.answer, .plain { overflow-x: auto; }
.warning { background: #fff6df; color: #6b4a00; }
.bad { background: #fdeceb; color: #96231b; }
table { border-collapse: collapse; min-width: 50%; font-size: .9rem; font-variant-numeric: tabular-nums; }
table + pre, pre + table { margin-top: .6rem; }
th, td { padding: .3rem .7rem; vertical-align: top; border-bottom: 1px solid var(--line); }
th { text-align: left; border-bottom: 2px solid var(--dim); vertical-align: bottom; }
td code { font: inherit; }
td { white-space: nowrap; }
table:has(th:nth-child(6)) { font-size: .82rem; }
table:has(th:nth-child(6)) :is(th, td) { white-space: normal; padding-inline: .35rem; }
td.long { white-space: normal; overflow-wrap: anywhere; min-width: 8em; }
table:not(:has(th)) { font-size: .84rem; }
table:not(:has(th)) td { padding-block: .15rem; }
figure { text-align: center; }
figure svg { max-width: 100%; height: auto; stroke-linejoin: round; }
@media screen and (max-width: 40rem) {
  body { padding: 1.2rem .6rem; }
  h1 { font-size: 1.5rem; }
  section > * { padding: .55rem .6rem; }
  pre { font-size: .76rem; }
  table { font-size: .78rem; width: 100%; }
  table:not(:has(th)) { font-size: .74rem; }
  th, td { padding: .25rem .3rem; white-space: normal; }
  .wide, .wide tbody { display: block; }
  .wide thead, .wide td:has(code:empty) { display: none; }
  .wide tr { display: flex; flex-wrap: wrap; padding: .35rem 0; border-bottom: 1px solid var(--line); }
  .wide td { border: 0; padding: 0 .8rem 0 0; text-align: left !important; overflow-wrap: anywhere; }
  .wide td.long { width: 100%; }
  .wide td::before { content: attr(data-title) " "; color: var(--dim); font-style: italic; }
}
@page { margin: 16mm; }
@media print {
  html { font-size: 13px; }
  body { max-width: none; padding: 0; font-size: 1rem; print-color-adjust: exact; }
  h2, h3, main > p, .statement { break-after: avoid; }
  figure, tr, pre > span, .warning, .bad { break-inside: avoid; }
  figure svg { max-height: 26cm; zoom: .8; }
  .answer, .plain { overflow: visible; }
  table:has(th:nth-child(8)) { font-size: .7rem; }
  table:has(th:nth-child(8)) :is(th, td) { padding: .2rem; min-width: 0; overflow-wrap: anywhere; }
  details::details-content { content-visibility: visible; }
}
"""
