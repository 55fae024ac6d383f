import { formatFigure } from '../../base/figures.ts'
import { formatCount } from '../../base/text.ts'
import { type NamedPoint, percent, type Plot, tableOf, tiles, type View } from '../../base/view.ts'
import type { Explanation, NodeError } from './result.ts'

/** The likeliest causes have their numbers in the plots. */
const NAMED = 3

export function explanationView({
  pass,
  causes,
  nodes,
  figure: name,
  gate,
  processor,
  instruction_sets,
}: Explanation): View {
  const blamed = causes.slice(0, NAMED).map(({ node }) => node)
  const x = { label: "place among the reference's nodes" }
  const along = (title: string, valueOf: (node: NodeError) => number | null | undefined, joined = false): Plot[] => {
    const points = nodes.flatMap((node): NamedPoint[] => {
      const value = valueOf(node)
      const named = blamed.includes(node.name) && { tone: 'bad' as const, label: `${blamed.indexOf(node.name) + 1}` }
      return typeof value === 'number' ? [{ at: [node.position, value], ...named }] : []
    })
    const y = title.startsWith('Share') ? { label: 'share', unit: 'share' as const } : { label: 'relative RMS error' }
    return points.length > 0 ? [{ type: 'points', title, points, joined, levels: [], x, y }] : []
  }
  const plots = [
    ...along(`Share of ${name ?? 'the error'} that each node gives alone`, ({ share }) => share),
    ...along("Error that each node adds to the reference's values", ({ added }) => added),
    ...along('Error along the graph, with what reaches each node', ({ reached }) => reached, true),
  ]
  return [
    tiles({
      Gate: pass ? 'green' : 'red',
      ...(name && gate && { [name]: formatFigure({ name, value: gate.measured[name] }) }),
      Causes: formatCount(causes.length),
    }),
    plots.length > 0 && { type: 'plots', plots },
    tableOf(
      'Causes, likeliest first',
      ['where', 'evidence', 'share'],
      causes.map(({ where, evidence, share }, at) => [
        `${at + 1}. ${where}`,
        evidence,
        share === undefined ? '' : percent(share),
      ]),
      2,
    ),
    tableOf('Machine', ['processor', 'instruction sets'], [[processor, instruction_sets.join(' ') || 'not reported']]),
  ]
}
