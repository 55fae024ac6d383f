import { describeDevice } from '../../backends/device.ts'
import { messageOf } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import type { GateResult } from '../../gates/engine/result.ts'
import { distinctFailures, firstLine, urgency } from '../outline.ts'
import { assertionPassed } from '../record.ts'
import type { GateEntry, MatcherCall } from '../report.ts'
import { rowText } from '../row-text.ts'
import { sectionsOf } from '../views.ts'
import { block, type Content, duration, foldedFailure, Html, htmlTable, list, markup, more, pill } from './markup.ts'
import { judgedFigures, statusPill } from './rows.ts'
import { drawSection } from './sections.ts'

interface OutcomeLine {
  name: string
  status: string
  message: string
}

// Together these keep the page under 5 MB and quick to draw, however many gates there are.
const MAX_CARDS = 1000
const MAX_WITH_FIGURES = 40
/** For the figures, and again for all else in the cards. */
const MAX_BYTES = 1_500_000
const MAX_OPEN = 12

/** A card for each gate, in the order of `anchors`, which gives each its id. */
export async function gateCards(anchors: Map<GateEntry, string>): Promise<Content> {
  const gates = [...anchors.keys()]
  const cards: Html[] = []
  const left = { cards: MAX_BYTES, figures: MAX_BYTES, drawn: MAX_WITH_FIGURES }
  for (const gate of gates.slice(0, MAX_CARDS)) {
    const figures = markup`${left.drawn > 0 && left.figures > 0 && (await figuresOf(gate).catch(undrawn))}`
    const open = urgency(gate) >= 2 && cards.length < MAX_OPEN
    const whole = card(gate, anchors.get(gate)!, open, body(gate, figures))
    left.drawn -= Number(figures.markup !== '')
    left.figures -= Buffer.byteLength(figures.markup)
    left.cards -= Buffer.byteLength(whole.markup) - Buffer.byteLength(figures.markup)
    if (left.cards < 0) break
    cards.push(whole)
  }
  return [cards, more(gates.length - cards.length)]
}

async function figuresOf(gate: GateEntry): Promise<Content> {
  return Promise.all((await sectionsOf(gate)).map(drawSection))
}

// A result that a plot cannot take must not cost the whole report.
function undrawn(error: unknown): Html {
  return markup`<p class="quiet">Its figures could not be drawn: ${messageOf(error)}</p>`
}

// The id is inside, since a browser unfolds a card for a link to its contents.
function card(gate: GateEntry, id: string, open: boolean, content: Content): Html {
  const time = gate.skip_reason === null && duration(gate.duration_ms)
  const facts = [gate.kind, gate.project, gate.file, time].filter(Boolean).join(' · ')
  const weak = gate.result?.strength?.weak && pill('warning', 'weak')
  return markup`<details class="card"${open && new Html(' open')}><summary>${statusPill(gate)}<h3>${gate.full_name}</h3>${weak}<span class="quiet">${facts}</span></summary><div class="body" id="${id}">${content}</div></details>\n`
}

function body(gate: GateEntry, figures: Content): Content {
  const { result, matchers } = gate
  const failures =
    gate.failures.length > 0 ? distinctFailures(gate) : [...gate.expected_failures, ...gate.retried_failures]
  const checks = result?.checks ?? matchers.map(callOutcome)
  return [
    gate.skip_reason !== null && markup`<p>${gate.skip_reason}</p>`,
    judgedFigures(rowText(gate).figures),
    failures.slice(0, 5).map(({ check, message }) => foldedFailure(check, message)),
    figures,
    outcomes(
      'Checks',
      checks.filter(({ status }) => status !== 'not-run'),
    ),
    outcomes(
      'Other checks',
      checks.filter(({ status }) => status === 'not-run'),
    ),
    outcomes('Planted faults', result?.strength?.faults),
    result && backends(result),
    markup`<h4>Run it again</h4>${block(gate.replay, 'command')}`,
  ]
}

function callOutcome(call: MatcherCall): OutcomeLine {
  const status = assertionPassed(call) ? 'passed' : 'failed'
  const alike = call.omitted > 0 ? ` (and ${formatCount(call.omitted)} later calls that ${status})` : ''
  return { name: `${call.negated ? 'not.' : ''}${call.matcher}${alike}`, status, message: call.verdict.message }
}

/** A line for each, those that failed first, under a count of how they ended. A long list starts folded. */
function outcomes(title: string, all: OutcomeLine[] = []): Content {
  if (all.length === 0) return false
  const label = (status: string): string => status.replace('-', ' ')
  const counts = [...new Set(all.map(({ status }) => status))].map(
    (status) => `${formatCount(all.filter((one) => one.status === status).length)} ${label(status)}`,
  )
  const lines = list(
    all.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed')),
    ({ name, status, message }) =>
      markup`${pill(status, label(status))}<div>${name}<p class="quiet">${firstLine(message)}</p></div>`,
  )
  return markup`<details class="outcomes"${all.length <= 6 && new Html(' open')}><summary>${title}: ${counts.join(', ')}</summary>${lines}</details>`
}

function backends({ backends }: GateResult): Content {
  const rows = backends.map(({ role, name, device, load_ms }) => [
    role,
    name,
    device ? describeDevice(device) : 'not reported',
    duration(load_ms),
  ])
  return htmlTable('Backends', ['Role', 'Name', 'Device', 'Load'], rows, 3)
}
