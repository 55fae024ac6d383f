import { judgeFigure } from '../../base/figures.ts'
import { formatCount, printable, roundUp } from '../../base/text.ts'
import { figure, percent, type Point, tableOf, type View } from '../../base/view.ts'
import { probabilityPlots } from '../../kinds/distribution/view.ts'
import { excerptsOf } from '../../kinds/reply/splits.ts'
import { figurePlot } from '../../kinds/spread.ts'
import { figureOf, sayFigure, worstFirst } from './judge-replies.ts'
import type { SharedDocumentFigures } from './result.ts'
import { typesLike } from './row.ts'

const REPLIES_SHOWN = 12

export function sharedDocumentView(figures: SharedDocumentFigures): View {
  return [...answersView(figures), ...repliesView(figures)]
}

// A result from an older release has no replies.
function repliesView({ replies = [], reply_limits: limits }: Partial<SharedDocumentFigures>): View {
  const rows = worstFirst(replies)
    .slice(0, REPLIES_SHOWN)
    .map((one) => {
      const excerpts = excerptsOf(one.warm, one.cold)
      return [
        `${one.scenario}: ${one.name}${one.check === 'second-document' ? ' (second document)' : ''}`,
        excerpts?.reference ?? `"${printable(one.cold)}"`,
        excerpts?.candidate ?? 'the same',
        `${figure(one.cached_tokens)} of ${figure(one.prompt_tokens)}`,
        one.flaw === null ? `${sayFigure(one)} of ${limits![figureOf(one).limit]}` : 'broken',
      ]
    })
  const compared = groupBy(replies.filter(({ flaw }) => flaw === null).map(figureOf), ({ limit }) => limit)
  const plots = Array.from(compared, ([name, some]) => {
    const values = some.map(({ value }) => value)
    return figurePlot(judgeFigure(name, Math.max(...values), limits![name]), values, 'warm reply')
  })
  return [
    plots.length > 0 && { type: 'plots', plots },
    tableOf('Worst replies from a warm cache', ['reply', 'cold', 'warm', 'tokens cached', 'distance'], rows, 3),
  ]
}

function answersView({ scenarios, limits }: SharedDocumentFigures): View {
  const questions = scenarios
    .flatMap((scenario) =>
      scenario.questions.flatMap(({ name, type, reference, candidate, option_mass: mass }) => {
        if (!reference || !candidate) return []
        const errorOf = (option: string): number => Math.abs((candidate[option] ?? 0) - reference[option]!)
        const option = Object.keys(reference).reduce((worst, one) => (errorOf(one) > errorOf(worst) ? one : worst))
        const point: Point = [reference[option]!, candidate[option] ?? 0]
        return [{ place: `${scenario.name}: ${name}`, type, option, point, error: errorOf(option), mass }]
      }),
    )
    .sort((a, b) => b.error - a.error)
  if (questions.length === 0) return []

  // Each type of question has limits of its own, so those that differ are plotted apart.
  const byLimits = groupBy(questions, ({ type }) => typesLike(type, limits))
  const plots = [...byLimits].flatMap(([types, some]) => {
    const { characterisation, maxError } = limits[some[0]!.type]
    const worst = judgeFigure('maxError', some[0]!.error, characterisation ?? maxError)
    const points = some.map(({ point }) => point)
    return probabilityPlots(points, [worst], types ? `${types} question` : 'question', ['sequential', 'shared'])
  })
  const worst = questions
    .slice(0, 8)
    .map(({ place, option, point, error, mass }) => [
      place,
      option,
      ...point.map((value) => value.toFixed(4)),
      figure(roundUp(error, 3)),
      mass === null ? '–' : percent(mass),
    ])
  const reuse = scenarios.map((one) => [
    one.name,
    formatCount(one.document_tokens),
    formatCount(one.input_tokens),
    formatCount(one.sequential_input_tokens),
    one.sequential_ms && one.shared_ms ? `${figure(one.sequential_ms / one.shared_ms, 2)}×` : '–',
  ])
  return [
    { type: 'plots', plots },
    tableOf(
      'Worst questions',
      ['question', 'option', 'sequential', 'shared', 'error', 'held by the options'],
      worst,
      2,
    ),
    tableOf('Tokens evaluated', ['scenario', 'document', 'shared', 'sequential', 'speed-up'], reuse, 1),
  ]
}

function groupBy<T, Key>(items: T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  return new Map([...new Set(items.map(keyOf))].map((key) => [key, items.filter((item) => keyOf(item) === key)]))
}
