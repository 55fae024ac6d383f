import { describeDevice } from '../../backends/device.ts'
import { messageOf } from '../../compare/errors.ts'
import { formatCount } from '../../compare/text.ts'
import type { Check, GateResult } from '../../gates/gate.ts'
import { distinctFailures, firstLine, statusLabel } from '../outline.ts'
import { held } from '../record.ts'
import type { GateEntry, MatcherCall } from '../report.ts'
import { figuresOf } from './figures.ts'
import { block, type Content, duration, Html, list, markup, more, pill, table } from './markup.ts'

// Together these keep the page under 5 MB and quick to draw, however many gates there are.
const MAX_CARDS = 1000
const MAX_WITH_FIGURES = 40
const MAX_BYTES = 3_500_000

/** A card for each gate, those that need attention first. `anchors` gives each its id. */
export async function gateCards(anchors: Map<GateEntry, string>): Promise<Content> {
  const gates = [...anchors.keys()].sort((a, b) => urgency(b) - urgency(a))
  const cards: Html[] = []
  let bytes = 0
  let drawn = 0
  for (const gate of gates.slice(0, MAX_CARDS)) {
    const figures = drawn < MAX_WITH_FIGURES && (await figuresOf(gate).catch(undrawn))
    const open = urgency(gate) >= 2 && cards.length < 12
    const full = card(gate, anchors.get(gate)!, open, body(gate, figures))
    const size = Buffer.byteLength(full.markup)
    if (bytes + size > MAX_BYTES) break
    cards.push(full)
    bytes += size
    if (figures) drawn++
  }
  return [cards, more(gates.length - cards.length)]
}

function urgency({ failures, status, result }: GateEntry): number {
  if (failures.length > 0) return 4
  if (result) return status === 'passed' ? 2 : 3
  return Number(status !== 'passed')
}

// A result that a plot cannot take must not cost the whole report.
function undrawn(error: unknown): Html {
  return markup`<p class="quiet">Its figures could not be drawn: ${messageOf(error)}</p>`
}

function card(gate: GateEntry, id: string, open: boolean, content: Content): Html {
  const tone = gate.status === 'failed' && gate.failures.length === 0 ? 'warning' : gate.status
  const time = gate.skip_reason === null && duration(gate.duration_ms)
  const facts = [gate.kind, gate.project, gate.file, time].filter(Boolean).join(' · ')
  const weak = gate.result?.strength?.weak && pill('warning', 'weak')
  return markup`<details class="card" id="${id}"${open && new Html(' open')}><summary>${pill(tone, statusLabel(gate))}<h3>${gate.full_name}</h3>${weak}<span class="quiet">${facts}</span></summary><div class="body">${content}</div></details>\n`
}

function body(gate: GateEntry, figures: Content): Content {
  const { result, matchers } = gate
  const failures =
    gate.failures.length > 0 ? distinctFailures(gate) : [...gate.expected_failures, ...gate.retried_failures]
  return [
    gate.skip_reason !== null && markup`<p>${gate.skip_reason}</p>`,
    figures,
    failures.slice(0, 5).map(({ check, message }) => markup`<h4>${check ?? 'Failure'}</h4>${block(message, 'failed')}`),
    result && markup`<h4>Checks</h4>${list(result.checks, checkLine)}`,
    matchers.length > 0 && markup`<h4>Assertions</h4>${list(matchers, callLine, 20)}`,
    result && [strength(result), backends(result)],
    markup`<h4>Run it again</h4>${block(gate.replay, 'command')}`,
  ]
}

function checkLine({ name, status, message }: Check): Html {
  return markup`${pill(status, status.replace('-', ' '))}${name} <span class="quiet">${firstLine(message)}</span>`
}

function callLine(call: MatcherCall): Html {
  const status = held(call) ? 'passed' : 'failed'
  const alike = call.omitted > 0 && ` And ${formatCount(call.omitted)} more that ${status}.`
  return markup`${pill(status, status)}${call.negated && 'not.'}${call.matcher} <span class="quiet">${firstLine(call.verdict.message)}${alike}</span>`
}

function strength({ strength }: GateResult): Content {
  if (!strength) return false
  const faults = list(
    strength.faults,
    ({ name, status, message }) =>
      markup`${pill(status, status.replace('-', ' '))}${name} <span class="quiet">${firstLine(message)}</span>`,
  )
  return markup`<h4>Planted faults</h4>${faults}`
}

function backends({ backends }: GateResult): Content {
  const rows = backends.map(({ role, name, device, load_ms }) => [
    role,
    name,
    device ? describeDevice(device) : 'not reported',
    duration(load_ms),
  ])
  return table('Backends', ['Role', 'Name', 'Device', 'Load'], rows, 3)
}
