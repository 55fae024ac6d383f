import { formatFigure } from '../../base/figures.ts'
import type { RowFigure } from '../../base/row.ts'
import { statusLabel } from '../outline.ts'
import type { GateEntry } from '../report.ts'
import { figureLimit, figureName, rowText } from '../row-text.ts'
import { type Content, Html, markup, more, pill } from './markup.ts'

const MAX_ROWS = 200

/** A row for each gate. `anchors` gives the id of its card. */
export function rowsTable(gates: GateEntry[], anchors: Map<GateEntry, string>): Content {
  const rows = gates.slice(0, MAX_ROWS).map((gate) => {
    const { models, checked, figures, remark } = rowText(gate)
    return markup`<tr><td>${statusPill(gate)}</td><th scope="row"><a href="#${anchors.get(gate)}">${gate.full_name}</a> <p class="quiet">${models}</p></th><td>${checked.split(/(?<=,) /).map((part) => markup`<span>${part}</span> `)}</td><td>${judgedFigures(figures)}${remark && markup`<p>${remark}</p>`}</td></tr>\n`
  })
  return markup`<div class="card"><table class="rows"><thead><tr><th>Status</th><th>Gate, and its models</th><th>Checked</th><th>Figures and their limits</th></tr></thead><tbody>${rows}</tbody></table>${more(gates.length - MAX_ROWS)}</div>`
}

export function statusPill(gate: GateEntry): Html {
  return pill(gate.status === 'failed' && gate.failures.length === 0 ? 'warning' : gate.status, statusLabel(gate))
}

export function judgedFigures(figures: RowFigure[]): Content {
  const each = figures.map(
    (one) =>
      markup`<div class="${one.broke ? 'failed' : 'passed'}" title="${one.name}">${one.broke && '✗ '}${figureName(one)} <span><b>${formatFigure(one)}</b>${figureLimit(one)}</span>${meter(one)}</div> `,
  )
  return each.length > 0 && markup`<div class="judged">${each}</div>`
}

/** How much of what its limit allows a figure has used. The limit is the mark in the middle. */
function meter({ value, limit, bound, broke }: RowFigure): Content {
  if (typeof limit !== 'number' || value === null) return false
  const isScore = bound === 'min' && limit <= 1 && value <= 1
  const used = bound === 'max' ? value / limit : isScore ? (1 - value) / (1 - limit) : limit / value
  const share = broke ? Math.min(2, Math.max(used, 1.04)) : Math.min(1, Math.max(0, used))
  return new Html(`<i style="--used: ${Math.round(50 * share) || 0}%"></i>`)
}
