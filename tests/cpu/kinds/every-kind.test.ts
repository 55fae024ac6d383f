// The rules that every kind keeps. A new kind is held to them as soon as it is registered.
import { describe, expect, test } from 'vitest'
import { checkOptions } from '../../../src/base/options.ts'
import { defineBackend } from '../../../src/core.ts'
import { toPlainJson } from '../../../src/formats/plain-json.ts'
import { proposeLimits } from '../../../src/gates/agreement/calibration/propose.ts'
import { plantedRuns } from '../../../src/gates/agreement/faults.ts'
import { measurePairs } from '../../../src/gates/agreement/pairs.ts'
import { Session } from '../../../src/gates/engine/session.ts'
import { revive } from '../../../src/kinds/compare.ts'
import * as KINDS from '../../../src/kinds/index.ts'
import { judgeEach } from '../../../src/kinds/judge.ts'
import type { Kind } from '../../../src/kinds/kind.ts'
import { resolveLimits, rulesOf, withDefaults } from '../../../src/kinds/limits.ts'
import type { Samples } from './samples.ts'

const kinds = await Promise.all(
  Object.entries<{ kind: Kind }>(KINDS).map(async ([name, { kind }]) => {
    const samples: Samples = (await import(`./${name}/samples.ts`)).default
    return { name, kind, samples }
  }),
)

/** Each way to pass that a failure advises. A bare number is for the limit that broke. */
function advised(message: string, broke: string): Record<string, number>[] {
  const advice = /that passes: (.*)$/.exec(message)?.[1].replace(/^(?=\d)/, `${broke} `) ?? ''
  const items = [...advice.matchAll(/(or )?(?<!at |gives )\b([a-z]\w+) (-?\d[\d.e-]*)(?! to| nothing)/g)]
  const limitsOf = (some: typeof items) => Object.fromEntries(some.map(([, , name, value]) => [name, Number(value)]))
  const other = items.findIndex(([, or]) => or)
  if (other < 0) return items.length > 0 ? [limitsOf(items)] : []
  return [other, other - 1].map((dropped) => limitsOf(items.toSpliced(dropped, 1)))
}

describe.for(kinds)('$name', ({ kind, samples }) => {
  const { outputs, drift, broken, farthest } = samples
  const defaults = withDefaults(kind.criteria, {})

  /** The rows of a gate whose candidate gives these outputs. */
  async function rowsOf(given: unknown[], { plantFaults = false, shard = undefined as any, limits = {} } = {}) {
    const side = (own: unknown[]) =>
      defineBackend({ name: 'side', open: () => ({ detokenize: ([at]) => own[at] as string }) })
    const task = { kind, needs: [], input: ({ index }) => [index], call: (model, input) => model.detokenize(input) }
    const cases = given.map((_, index) => ({ id: `case ${index}`, suite: 'cases', index, state: '' }))
    const references = given.map((_, at) => outputs[at % outputs.length])
    const work = { task, cases, options: {}, measuring: limits, shard }
    const run = measurePairs(new Session('kind', {}), work, side(references), [{ backend: side(given), plantFaults }])
    return (await run.next()).value!
  }
  const casesOf = async (given: unknown[]) => (await rowsOf(given)).flatMap((row) => row.measures)
  const passes = (cases) => judgeEach(kind, cases, defaults).every(({ pass }) => pass)
  const throughJson = (cases) => revive(kind, toPlainJson(cases))

  describe.for(kind.criteria)('$matcher', (criterion) => {
    const limits = Object.entries(criterion.limits)
    const match = async (candidate: unknown, reference: unknown, options = {}, not = false) =>
      (not ? expect(candidate).not : expect(candidate))[criterion.matcher](reference, options)
    const failureOf = (...args: Parameters<typeof match>) =>
      match(...args).then(
        () => '',
        ({ message }) => message as string,
      )
    const tightest = limits.map(([name, { bound }]) => [name, bound === 'max' ? 0 : 1] as const)

    test('an output agrees with itself under the tightest limits, and not with another', async () => {
      for (const [at, output] of outputs.entries()) {
        await match(structuredClone(output), output, Object.fromEntries(tightest))
        await match(outputs.at(at - 1), output, {}, true)
      }
    })

    test.for(Object.entries({ ...broken, undefined, 'no output': null }))(
      '%s never passes, under .not too',
      async ([, candidate]) => {
        for (const not of [false, true]) {
          expect(await failureOf(candidate, outputs[0], {}, not)).toMatch(/the candidate/)
        }
      },
    )

    test('NaN, empty and missing are no reference', async () => {
      for (const reference of [broken.NaN, broken.empty, undefined]) {
        for (const candidate of [reference, outputs[0]]) {
          await expect(match(candidate, reference)).rejects.toMatchObject({ name: 'GateInputError' })
          await expect(match(candidate, reference, {}, true)).rejects.toMatchObject({ name: 'GateInputError' })
        }
      }
    })

    test.for(tightest)('%s can fail, and each limit that its failure advises passes', async ([name, value]) => {
      const failures: string[] = []
      const pairs = [...outputs.map((output) => [drift(output), output]), [farthest, outputs[0]]]
      for (const [candidate, reference] of pairs) {
        const message = await failureOf(candidate, reference, { [name]: value })
        for (const way of advised(message, limits[0][0])) {
          if (!/passes: .*\bno /.test(message)) await match(candidate, reference, { [name]: value, ...way })
        }
        failures.push(message)
      }
      expect(failures.flatMap((message) => advised(message, name))).not.toEqual([])
    })

    test('limits that together cannot fail are misuse', async () => {
      const loosest = limits.map(([name, { loosest, required, bound }]) => [
        name,
        loosest ?? (required ? Number(bound === 'max') : false),
      ])
      const lifted = limits.map(([name]) => [name, false])
      const settings = Object.entries(criterion.settings ?? {}).filter(([, { loosest }]) => loosest !== undefined)
      for (const options of [
        loosest,
        lifted,
        ...settings.map(([name, { loosest, lifts }]) => [
          [name, loosest],
          ...(lifts ? lifted.filter(([other]) => other !== lifts) : []),
        ]),
      ]) {
        await expect(match(outputs[0], outputs[0], Object.fromEntries(options))).rejects.toMatchObject({
          name: 'GateInputError',
        })
      }
    })
  })

  test('`measured` has every limit, set or not, and each figure is the tightest limit that passes', async () => {
    const cases = await casesOf([...outputs.map(drift).slice(0, -1), outputs.at(-1)])
    const { measured } = judgeEach(kind, cases, defaults)[0]
    const declared = kind.criteria.flatMap(({ limits }) => Object.entries(limits))
    expect(Object.keys(measured)).toEqual(declared.map(([name]) => name))
    // A limit with no default shapes the measuring, so the cases would have to be measured again.
    for (const [name, { bound }] of declared.filter(([, limit]) => limit.default !== undefined)) {
      const others = Object.fromEntries(declared.map(([other]) => [other, false]))
      const passesAt = (limit: number) =>
        judgeEach(kind, cases, { ...defaults, ...others, [name]: limit }).every(({ pass }) => pass)
      expect([name, passesAt(measured[name]!), passesAt(measured[name]! + (bound === 'max' ? -1e-6 : 1e-6))]).toEqual([
        name,
        true,
        false,
      ])
    }
  })

  test('its defaults can fail, and catch each of its faults', async () => {
    expect(resolveLimits('defaults', kind.criteria, {})).toEqual(defaults)
    const rows = await rowsOf(outputs, { plantFaults: true })
    const faults = Object.keys(kind.faults({}))
    expect(faults.length).toBeGreaterThan(1)
    expect(faults.filter((name) => passes(rows.flatMap((row) => row.planted![name])))).toEqual([])
    expect(passes(rows.flatMap((row) => row.measures))).toBe(true)
  })

  test('the limits that calibration proposes are accepted, pass a healthy run and catch each fault', async () => {
    const rows = await rowsOf(outputs, { plantFaults: true })
    const healthy = { name: 'a repeat', cases: rows.flatMap((row) => row.measures) }
    const proposed = toPlainJson(proposeLimits(kind, [healthy], plantedRuns(rows))).limits!
    checkOptions('proposed', proposed, rulesOf(kind.criteria))
    const limits = resolveLimits('proposed', kind.criteria, proposed)
    const again = await rowsOf(outputs, { plantFaults: true, limits })
    const verdicts = [{ name: 'healthy', cases: again.flatMap((row) => row.measures) }, ...plantedRuns(again)]
    const passing = verdicts.filter(({ cases }) => judgeEach(kind, cases, limits).every(({ pass }) => pass))
    expect(passing.map(({ name }) => name)).toEqual(['healthy'])
  })

  test.for(Object.entries({ ...broken, undefined }))(
    'in a gate, one case with %s is red beside sound ones',
    async ([, candidate]) => {
      const verdicts = judgeEach(kind, await casesOf([candidate, ...outputs.slice(1)]), defaults)
      for (const verdict of verdicts) expect(verdict).toMatchObject({ pass: false, compared: false, measured: {} })
    },
  )

  const runs = {
    drifting: outputs.map(drift),
    'far off': [farthest, ...outputs.slice(1)],
    broken: [broken.NaN, ...outputs.slice(1)],
  }

  test.for(Object.entries(runs))('the measures of a candidate that is %s survive JSON', async ([, given]) => {
    const cases = await casesOf(given)
    expect(throughJson(cases)).toEqual(cases)
    expect(judgeEach(kind, throughJson(cases), defaults)).toEqual(judgeEach(kind, cases, defaults))
  })

  test.for(Object.entries(runs))('split equals whole, for a candidate that is %s', async ([, given]) => {
    const parts = await Promise.all([2, 1].map((index) => rowsOf(given, { shard: { index, count: 2 } })))
    expect(parts.map(({ length }) => length > 0)).toEqual([true, true])
    const joined = parts
      .flat()
      .sort((a, b) => a.position - b.position)
      .flatMap((row) => throughJson(row.measures))
    expect(judgeEach(kind, joined, defaults)).toEqual(judgeEach(kind, await casesOf(given), defaults))
    expect(passes(joined)).toBe(false)
  })

  test('a failure of 300 cases takes at most 25 lines', async () => {
    for (const wrong of [(at: number) => drift(outputs[at % outputs.length]), () => broken.NaN]) {
      const red = judgeEach(kind, await casesOf(Array.from({ length: 300 }, (_, at) => wrong(at))), defaults).filter(
        ({ pass }) => !pass,
      )
      expect(red).not.toEqual([])
      for (const { message } of red) expect(message.split('\n').length).toBeLessThanOrEqual(25)
    }
  })
})
