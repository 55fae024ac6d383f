// The series' colours are told apart with the common kinds of colour blindness too.
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --inset: #f3f4f7; --line: #dcdfe5; --text: #1b1f27; --quiet: #586070;
  --good: #136c35; --good-fill: #d9f3e1; --bad: #bb1f2b; --bad-fill: #fde4e4; --warn: #7d5200; --warn-fill: #fcefc7;
  --series-0: #1f6fd0; --series-1: #d56a00; --series-2: #0d8f72; --series-3: #b24a9b; --series-4: #6b7280;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #181c23; --inset: #11151b; --line: #303744; --text: #e6e9ef; --quiet: #9ba4b5;
    --good: #6bd68f; --good-fill: #153a24; --bad: #ff8d8d; --bad-fill: #47191d; --warn: #f0c55c; --warn-fill: #3d3010;
    --series-0: #6cb0ff; --series-1: #ffa450; --series-2: #45d1b0; --series-3: #e98fd6; --series-4: #aab2c0;
  }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 1120px; margin: 0 auto; padding: 24px 20px 48px }
h1 { margin: 0; font-size: 28px; line-height: 1.2; color: var(--tone) }
h2 { margin: 24px 0 8px; font-size: 17px }
h3 { display: inline; margin: 0; font-size: 16px }
h4, figcaption { margin: 18px 0 6px; font-size: 13px; font-weight: 600 }
p { margin: 4px 0 }
a { color: inherit; font-weight: 600; text-decoration-color: var(--quiet) }
.quiet { color: var(--quiet); font-size: 13px; font-weight: 400 }
.passed, .caught { --tone: var(--good); --fill: var(--good-fill) }
.failed, .missed { --tone: var(--bad); --fill: var(--bad-fill) }
.flaky, .skipped, .unchecked, .warning { --tone: var(--warn); --fill: var(--warn-fill) }
.partial, .measured, .not-run, .neutral { --tone: var(--quiet); --fill: var(--inset) }
header { padding: 18px 22px; border-radius: 10px; background: var(--fill); border-left: 6px solid var(--tone) }
.pill { flex: none; padding: 1px 9px; border-radius: 99px; background: var(--fill); color: var(--tone); font-size: 12px; font-weight: 600; white-space: nowrap }
ul { margin: 0; padding: 0; list-style: none }
li { padding: 6px 0 }
li + li { border-top: 1px solid var(--line) }
li .pill { margin-right: 8px }
.card { margin: 8px 0; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
div.card { padding: 4px 16px }
div.padded { padding-bottom: 16px }
summary { display: flex; flex-wrap: wrap; gap: 2px 10px; align-items: baseline; padding: 11px 16px; cursor: pointer }
summary::before { content: '▸' / ''; color: var(--quiet) }
[open] > summary::before { content: '▾' / '' }
summary .quiet { margin-left: auto }
.body { padding: 4px 16px 16px; border-top: 1px solid var(--line); scroll-margin-top: 80px }
.outcomes summary { padding: 18px 0 4px; gap: 6px; font-size: 13px; font-weight: 600 }
.outcomes li { display: flex; align-items: baseline; font-size: 14px }
.outcomes .pill { min-width: 68px; text-align: center }
.outcomes p { margin: 0 }
pre { margin: 6px 0; padding: 10px 12px; border-radius: 6px; background: var(--inset); overflow-x: auto; font: 12.5px/1.45 ui-monospace, Menlo, Consolas, monospace }
pre.failed { border-left: 3px solid var(--bad) }
pre.command { white-space: pre-wrap; user-select: all }
.tiles { display: flex; flex-wrap: wrap; gap: 8px 24px; margin: 14px 0 0 }
dt { color: var(--quiet); font-size: 12px }
dd { margin: 0; font-size: 18px; font-weight: 600; font-variant-numeric: tabular-nums }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr)); gap: 0 24px }
figure { margin: 0; min-width: 0 }
figure svg { display: block; width: 100%; max-width: 440px; height: auto; overflow: visible }
figure.wide { grid-column: 1 / -1; overflow-x: auto }
figure.wide svg { width: auto; max-width: none }
figure img { max-width: 100%; border: 1px solid var(--line); image-rendering: pixelated }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin-top: 8px; font-size: 13px }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; overflow-wrap: normal }
th { color: var(--quiet); font-weight: 500 }
th, td { padding: 4px 22px 4px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline }
th:last-child, td:last-child { padding-right: 0 }
.figure { text-align: right; font-variant-numeric: tabular-nums }
td.figure { white-space: nowrap }
td.long { min-width: 8em; overflow-wrap: anywhere }
#base td.long { min-width: 4em }
.rows { width: 100%; font-size: 14px; overflow-wrap: anywhere }
.rows thead th { font-size: 12px }
.rows tbody > tr > * { padding-block: 9px }
.rows tbody tr:last-child > * { border: 0 }
.rows tbody th { width: 28%; color: inherit }
.rows td:nth-child(3) { width: 16% }
.rows td:first-child, .rows thead th { width: 1%; white-space: nowrap }
.rows thead th:last-child { width: 55% }
.rows p { margin: 0 }
.judged { display: flex; flex-wrap: wrap; gap: 8px 20px; font-size: 13px; font-variant-numeric: tabular-nums }
.body > .judged { margin-top: 12px; font-size: 15px }
.judged .failed { color: var(--bad) }
.judged span { white-space: nowrap }
.judged i { display: block; position: relative; width: 96px; height: 5px; margin: 2px 0; background: linear-gradient(90deg, var(--tone) var(--used), var(--line) 0) }
.judged i::after { content: ''; position: absolute; left: 50%; top: -2px; height: 9px; border-left: 2px solid var(--text) }
.rows td:nth-child(3) span { display: inline-block }
.failure { border-left: 3px solid var(--bad) }
.failure summary { flex-wrap: nowrap; padding-block: 8px; font-size: 14px }
@media (max-width: 760px) {
  .rows thead { display: none }
  .rows, .rows tbody { display: block }
  .rows tr { display: grid; grid-template-columns: auto 1fr; gap: 4px 10px; padding: 10px 0 }
  .rows tr + tr { border-top: 1px solid var(--line) }
  table.rows tbody > tr > :nth-child(n) { width: auto; padding: 0; border: 0 }
  .rows td:nth-child(n + 3) { grid-column: 1 / -1 }
}
@media (max-width: 560px) {
  main { padding: 12px 10px 32px }
  h1 { font-size: 23px }
  summary h3 { flex: 1 1 50% }
  summary .quiet { flex-basis: 100% }
  th, td { padding-right: 12px }
}
`
