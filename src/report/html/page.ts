import type { BaseComparison } from '../compare/comparison.ts'
import { comparisonHeadline, comparisonView } from '../compare/view.ts'
import { distinctFailures, firstLine, type Item, outline, placeOf } from '../outline.ts'
import type { GateEntry, Report } from '../report.ts'
import { gateCards } from './gate-cards.ts'
import { block, type Content, foldedFailure, Html, list, markup, more, pill } from './markup.ts'
import { rowsTable } from './rows.ts'
import { drawSection } from './sections.ts'
import { STYLE } from './style.ts'

// The page has no script and asks for nothing, so a slip in escaping could do no harm either.
const SECURITY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
const MAX_FAILURES = 200
const MAX_FAILURE_BYTES = 600_000

/** `index.html`: one file that needs no script and no network. */
export async function htmlPage(report: Report): Promise<string> {
  const { headline, tally, gates, failed, errors, notRun, notApplicable, exceptions, weak, notes } = outline(report)
  const { comparison } = report
  const anchors = new Map(gates.map((gate, index) => [gate, `gate-${index + 1}`]))
  const line = (label: Content, item: Item): Html => {
    const place = item.gate && markup`<a href="#${anchors.get(item.gate)}">${placeOf(item)}</a>: `
    return markup`${label}${place}${firstLine(item.text)}`
  }
  const finding = (item: Item): Html =>
    line(item.allowed ? pill('warning', 'allowed') : report.release && pill('failed', 'blocks the release'), item)
  const plain = (item: Item): Html => line(false, item)
  const remarks = [...notes, ...notApplicable]
  const mode = report.release ? 'Release mode' : 'Not in release mode'
  const body = markup`<header class="${report.verdict}">
<h1>${headline}</h1>
<p>${report.gates.length > 0 ? `Model gates: ${tally}.` : 'There were no gates.'} ${report.gates.length > 0 && coverage(notRun.length, exceptions.length + remarks.length)}</p>
${comparison && markup`<p><a href="#base">${comparisonHeadline(comparison)}</a></p>`}
<p class="quiet">${mode} · ${report.created_at.slice(0, 16).replace('T', ' ')} UTC</p>
</header>
${gates.length > 0 && markup`<section><h2>Gates</h2>${rowsTable(gates, anchors)}</section>`}
${comparison && (await againstBase(comparison))}
${section('Did not run', notRun.map(finding))}
${section('Exceptions', exceptions.map(finding))}
${section('Weak gates', weak.map(plain))}
${section('Notes', remarks.map(plain))}
${failures(failed, errors)}
${gates.length > 0 && markup`<section><h2>Each gate in full</h2>${await gateCards(anchors)}</section>`}
`
  return wholePage(headline, body)
}

async function againstBase(comparison: BaseComparison): Promise<Html> {
  const tables = await Promise.all(comparisonView(comparison).map(async (one) => one && drawSection(one)))
  return markup`<section id="base"><h2>Against the base</h2><div class="card padded">${tables.some(Boolean) ? tables : markup`<p>${comparisonHeadline(comparison)}</p>`}</div></section>`
}

function failures(failed: GateEntry[], errors: Item[]): Content {
  const all = [
    ...errors,
    ...failed.flatMap((gate) =>
      distinctFailures(gate).map(({ check, message }): Item => ({ gate, check, text: message })),
    ),
  ]
  let room = MAX_FAILURE_BYTES
  const shown = all.slice(0, MAX_FAILURES).flatMap((item) => {
    const one = foldedFailure(placeOf(item), item.text, item.gate && block(item.gate.replay, 'command'))
    return (room -= Buffer.byteLength(one.markup)) < 0 ? [] : one
  })
  return all.length > 0 && markup`<section><h2>Failures</h2>${shown}${more(all.length - shown.length)}</section>`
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
