import { distinctFailures, firstLine, type Item, outline, placeOf } from '../outline.ts'
import type { GateEntry, Report } from '../report.ts'
import { gateCards } from './gate-cards.ts'
import { type Content, Html, list, markup, pill } from './markup.ts'
import { STYLE } from './style.ts'

// The page has no script and asks for nothing, so a slip in escaping could do no harm either.
const SECURITY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

/** `index.html`: one file that needs no script and no network. */
export async function htmlPage(report: Report): Promise<string> {
  const { headline, tally, failed, errors, notRun, notApplicable, exceptions, weak, notes } = outline(report)
  const anchors = new Map(report.gates.map((gate, index) => [gate, `gate-${index + 1}`]))
  const line = (label: Content, item: Item): Html => {
    const place = item.gate && markup`<a href="#${anchors.get(item.gate)}">${placeOf(item)}</a>: `
    return markup`${label}${place}${firstLine(item.text)}`
  }
  const finding = (item: Item): Html =>
    line(item.allowed ? pill('warning', 'allowed') : report.release && pill('failed', 'blocks the release'), item)
  const failure = (gate: GateEntry): Item[] =>
    distinctFailures(gate)
      .slice(0, 3)
      .map(({ check, message }) => ({ gate, check, text: message }))

  const missing = [
    ...notRun.map(finding),
    ...notApplicable.map((item) => line(pill('neutral', 'does not apply'), item)),
  ]
  const mode = report.release ? 'Release mode' : 'Not in release mode'
  const body = markup`<header class="${report.verdict}">
<h1>${headline}</h1>
<p>${report.gates.length > 0 ? `Model gates: ${tally}.` : 'There were no gates.'} ${report.gates.length > 0 && coverage(missing.length, exceptions.length + notes.length)}</p>
<p class="quiet">${mode} · ${report.created_at.slice(0, 16).replace('T', ' ')} UTC</p>
</header>
${section('Did not run', missing)}
${section(
  'Failures',
  [...failed.flatMap(failure), ...errors].map((item) => line(false, item)),
)}
${section('Exceptions', exceptions.map(finding))}
${section(
  'Weak gates',
  weak.map((item) => line(false, item)),
)}
${section(
  'Notes',
  notes.map((item) => line(false, item)),
)}
${report.gates.length > 0 && markup`<section><h2>Gates</h2>${await gateCards(anchors)}</section>`}
`
  return wholePage(headline, body)
}

export function wholePage(headline: string, body: Html): string {
  const page = markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${SECURITY_POLICY}">
<title>${headline} · Model gates</title>
<style>${new Html(STYLE)}</style>
</head>
<body><main>
${body}</main></body>
</html>
`
  return page.markup
}

function coverage(missing: number, remarks: number): string {
  if (remarks > 0) return 'The notes and exceptions below say what was left out.'
  return missing > 0 ? '' : 'No gate was skipped.'
}

export function section(title: string, lines: Content[]): Content {
  return (
    lines.length > 0 &&
    markup`<section><h2>${title}</h2><div class="card">${list(lines, (line) => line)}</div></section>`
  )
}
