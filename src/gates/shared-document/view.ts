import { formatCount, printable, roundUp } from '../../base/text.ts'
import { figure, percent, type Point, tableOf, type View } from '../../base/view.ts'
import { probabilityPlots } from '../../kinds/distribution/view.ts'
import { excerptsOf } from '../../kinds/reply/splits.ts'
import { figureOf, sayFigure, worstFirst } from './judge-replies.ts'
import type { SharedDocumentFigures } from './result.ts'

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
  return [tableOf('Worst replies from a warm cache', ['reply', 'cold', 'warm', 'tokens cached', 'distance'], rows, 3)]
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
  const byLimit = new Map<number | false, typeof questions>()
  for (const question of questions) {
    const { maxError } = limits[question.type]
    byLimit.set(maxError, [...(byLimit.get(maxError) ?? []), question])
  }
  const plots = [...byLimit].flatMap(([maxError, some]) => {
    const unit = byLimit.size > 1 ? `${[...new Set(some.map(({ type }) => type))].join(' and ')} question` : 'question'
    return probabilityPlots(
      some.map(({ point }) => point),
      { maxError },
      unit,
      ['sequential', 'shared'],
    )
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
