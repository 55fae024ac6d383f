import { compareProvenance } from '../../backends/provenance.ts'
import { type CaseDigests, packCases, TOKENS_INPUT, unpackCases } from '../../base/terms.ts'
import { countOf, listNames, plural } from '../../base/text.ts'
import type { ModelTerms } from '../../gates/engine/terms.ts'
import type { Remark } from './comparison.ts'
import { pairUp } from './pair.ts'
import { compareStandIns } from './stand-ins.ts'

/** A gate's `reference` and compression's `model` are what it checks by. The others are under test, and may change. */
const isYardstick = (option: string): boolean => option === 'reference' || option === 'model'

/** With `partly`, one side has only the names. */
export function compareModels(
  base: Record<string, ModelTerms>,
  run: Record<string, ModelTerms>,
  partly: boolean,
): Remark[] {
  const changes = Object.keys({ ...base, ...run }).flatMap((option): Remark[] => {
    const [then, now] = [base[option], run[option]]
    const weight = isYardstick(option) ? 'weakening' : 'other'
    if (!then || !now) return partly ? [] : [[now ? 'other' : weight, `the ${option} was ${now ? 'added' : 'removed'}`]]
    const renamed = `the ${option} was ${then.name}, and is now ${now.name}`
    const remarks = partly ? [] : compareMakers(option, then, now)
    // A name alone matters only where nothing else shows that it is the same model.
    const isKnown = !partly && remarks.length === 0 && isYardstick(option)
    return then.name === now.name ? remarks : [[isKnown ? 'other' : weight, renamed], ...remarks]
  })
  return sharesFile(run) && !sharesFile(base)
    ? [['weakening', "the candidate now runs the reference's own file"], ...changes]
    : changes
}

/** The first file is the model itself. */
function sharesFile({ reference, candidate }: Record<string, ModelTerms>): boolean {
  const [ours, theirs] = [reference, candidate].map((one) => one?.made_by?.files[0]?.sha256)
  return Boolean(ours) && ours === theirs
}

/** A test does not say which of its models gives the reference. A change in that one shows in the reference's values. */
export function compareTestModels(base: ModelTerms[], run: ModelTerms[], stopped: boolean): Remark[] {
  const option = "test's model"
  const { pairs, gone, added } = pairUp(base, run, [
    (one) => JSON.stringify(one),
    ({ made_by }) => made_by?.files[0]?.sha256 ?? undefined,
    ({ name }) => name,
    () => '',
  ])
  const say = (weight: Remark[0], models: ModelTerms[], text: (names: string) => string): Remark[] =>
    models.length > 0 ? [[weight, text(listNames(models.map(({ name }) => name)))]] : []
  const isBlind = ({ made_by, unseen, recording }: ModelTerms): boolean =>
    !recording && (!made_by || Boolean(unseen?.length))
  const remarks = [
    ...pairs.flatMap(([then, now]) => compareModels({ [option]: then }, { [option]: now }, false)),
    ...say('other', stopped ? [] : gone, (names) => `it no longer uses ${names}`),
    ...say('other', added, (names) => `it now uses ${names}`),
    ...say(
      'unknown',
      run.filter(isBlind),
      (names) => `a swap of ${names} cannot be seen, for want of a full identity()`,
    ),
  ]
  if (run.length === 0 && !stopped)
    remarks.push([
      'unknown',
      'it names no model, by the model fixture or madeBy, so a swapped one shows only in its outputs',
    ])
  return remarks
}

function compareMakers(option: string, then: ModelTerms, now: ModelTerms): Remark[] {
  const weight = isYardstick(option) ? 'weakening' : 'other'
  if (then.approved !== undefined && now.approved !== undefined) return compareApproved(then.approved, now.approved)
  if (sourceOf(then) !== sourceOf(now))
    return [[weight, `the ${option} was ${sourceOf(then)}, and is now ${sourceOf(now)}`]]

  const remarks: Remark[] =
    then.recording === now.recording ? [] : [[weight, `the ${option}'s recording was rewritten`]]
  // A recording holds all that its model says.
  const blind = (what: string): Remark[] =>
    isYardstick(option) && !now.recording ? [['unknown', `a change in ${what} cannot be seen`]] : []
  if (!then.made_by || !now.made_by) return [...remarks, ...blind(`the ${option}, which has no identity(),`)]

  // An upgrade moves both sides, and is no swap of the reference.
  const runtimes = compareProvenance(
    { ...then.made_by, files: [], settings: {} },
    { ...now.made_by, files: [], settings: {} },
  )
  const [before, after] = [then, now].map(({ made_by }) => made_by!.runtime?.replace(/\s\S*\d\S*/g, ''))
  const rest = compareProvenance({ ...then.made_by, runtime: null }, { ...now.made_by, runtime: null })
  const say = (each: Remark[0], clauses: string[]): Remark[] => clauses.map((one) => [each, `in the ${option}, ${one}`])
  return [
    ...remarks,
    ...(isYardstick(option) ? [] : compareStandIns(option, then, now)),
    ...say(weight, rest.changed),
    ...say(before === after ? 'other' : weight, runtimes.changed),
    ...(now.recording ? [] : say('unknown', [...rest.unverified, ...runtimes.unverified])),
    ...(now.unseen?.length ? blind(`the ${option} (${listNames(now.unseen)})`) : []),
  ]
}

const sourceOf = ({ approved, recording }: ModelTerms): string =>
  approved !== undefined ? 'approved answers' : recording ? 'a recording' : 'a live model'

function compareApproved(base: string, run: string): Remark[] {
  const tokens = unpackCases(packCases([{ id: '', input: TOKENS_INPUT }]))[0]!.input
  const [allThen, allNow] = [unpackCases(base), unpackCases(run)]
  const labels = new Map(allNow.map(({ key, label }) => [key, label]))
  const isRewritten = ({ key, label }: CaseDigests): boolean => (labels.get(key) ?? label) !== label
  const isAnswer = ({ input }: CaseDigests): boolean => input !== tokens
  const then = allThen.filter(isAnswer)
  const gone = then.filter(({ key }) => !labels.has(key)).length
  const rewritten = then.filter(isRewritten).length
  const retokenized = allThen.filter(isRewritten).length - rewritten
  const added = allNow.filter(isAnswer).length - (then.length - gone)
  const remarks: (Remark | false)[] = [
    rewritten > 0 && ['weakening', `${countOf(rewritten, then.length, 'approved answer')} rewritten`],
    retokenized > 0 && ['weakening', `the approved tokens of ${plural(retokenized, 'input')} were rewritten`],
    gone > 0 && ['weakening', `${countOf(gone, then.length, 'approved answer')} removed`],
    added > 0 && ['other', `${plural(added, 'approved answer')} added`],
  ]
  return remarks.filter((one) => one !== false)
}
