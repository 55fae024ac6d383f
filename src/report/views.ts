import { type Section, tiles, type Tiles } from '../base/view.ts'
import type { GateResult } from '../gates/engine/result.ts'
import { isPartial } from '../gates/engine/shard.ts'
import { type GateView, VIEWS } from '../gates/rows.ts'
import type { Kind } from '../kinds/kind.ts'
import { assertionPassed } from './record.ts'
import type { GateFacts } from './report.ts'
import { unlimitedTiles } from './row-text.ts'

/** What a gate or a test's matchers describe of their figures. Gates and kinds load only for a report that has them. */
export async function sectionsOf({ result, matchers }: Pick<GateFacts, 'result' | 'matchers'>): Promise<Section[]> {
  if (result) return isPartial(result.shard) ? [] : gateSections(result, await VIEWS[result.gate]())
  const kinds: { kind: Kind }[] = matchers.length > 0 ? Object.values(await import('../kinds/index.ts')) : []
  return matchers
    .toSorted((a, b) => Number(assertionPassed(a)) - Number(assertionPassed(b)))
    .map(({ verdict }) =>
      kinds.flatMap(({ kind }) => kind.view?.(verdict) ?? []).filter((section) => section !== false),
    )
    .filter((sections) => sections.length > 0)
    .slice(0, MATCHERS_SHOWN)
    .flat()
}

const MATCHERS_SHOWN = 3

/** A gate's view, with all its tiles in one place, and among them the figures that no limit bounds. */
export function gateSections(result: GateResult, view: GateView): Section[] {
  const all = [unlimitedTiles({ result, matchers: [] }), ...view(result as never)].filter(
    (section) => section !== false,
  )
  const figures = Object.fromEntries(all.flatMap((section) => (section.type === 'tiles' ? shownTiles(section) : [])))
  return [...(Object.keys(figures).length > 0 ? [tiles(figures)] : []), ...all.filter(({ type }) => type !== 'tiles')]
}

export function shownTiles({ figures }: Tiles): [name: string, value: string][] {
  return Object.entries(figures).filter((entry): entry is [string, string] => entry[1] !== false)
}
