import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { seededRandom } from '../../../src/base/random.ts'
import { joinParts } from '../../../src/gates/merge.ts'
import { judgeRun } from '../../../src/report/judge.ts'
import { mergeReports } from '../../../src/report/merge.ts'
import type { Report } from '../../../src/report/report.ts'
import { project, runVitest, scratch } from '../../support/project.ts'
import { RELEASE } from './support.ts'

afterEach(() => void vi.unstubAllEnvs())

const SEED = 1
const CASES = 7

const SCENARIOS = Array.from({ length: 48 }, (_, index) => {
  const random = seededRandom(SEED, index)
  const [wrongAt, tooLong] = random.shuffled([...Array(CASES).keys()])
  return {
    name: `gate ${index}`,
    task: random.pick(['classify', 'embed', 'rank']),
    wrongAt,
    fault: random.pick(['wrong', 'wrong', 'NaN', 'refuses', 'throws']),
    /** It is mended when a retry opens it again. */
    passing: random.next() < 0.3,
    retry: random.below(3),
    /** Neither side takes this case. */
    tooLong: random.next() < 0.4 ? tooLong : null,
    skipped: random.next() < 0.1,
    reference: random.pick(['live', 'live', 'recorded', 'approved', 'recorded now']),
    candidate: random.pick(['live', 'live', 'live', 'recorded']),
  }
})

// Each gate's candidate reads the file `weights`, which says whether its fault is in it.
const GATES = `
import { readFileSync } from 'node:fs'
import { describe } from 'vitest'
import { approved, describeBackendAgreement, DoesNotFitError, recorded } from 'vitest-model-gates'

const preparing = process.env.RUN === 'prepare'
const OUTPUTS = {
  classify: (value) => [value, 1 - value],
  embed: (value) => ({ data: Float32Array.of(value, 1 - value), dims: [1, 2] }),
  rank: (value) => [value, 1 - value],
}

function model(name, { task, wrongAt, fault, passing, tooLong }) {
  let opened = 0
  return {
    name,
    open() {
      const faulty = name === 'candidate' && readFileSync('weights', 'utf8') === 'broken' && !(passing && opened++)
      function answer(input) {
        const number = Number(/case (\\d)/.exec(JSON.stringify(input))[1])
        const now = faulty && number === wrongAt && fault
        if (number === tooLong || now === 'refuses') throw new DoesNotFitError('it is too long')
        if (now === 'throws') throw new Error('lost')
        const value = 0.6 + number / 20
        return OUTPUTS[task](now === 'NaN' ? NaN : now === 'wrong' ? 1 - value : value)
      }
      return { [task]: answer }
    },
  }
}

for (const one of JSON.parse(readFileSync('scenarios.json', 'utf8'))) {
  const { name, task } = one
  const [sound, suspect] = [model('reference', one), model('candidate', one)]
  const reference = {
    live: () => sound,
    recorded: () => recorded(sound, name + '.reference.jsonl'),
    'recorded now': () => recorded(sound, name + process.env.RUN + '.jsonl'),
    approved: () => approved(name + '.approved.jsonl', { update: preparing }),
  }[one.reference]()
  const live = { ...suspect, identity: () => ({ files: ['weights'] }) }
  const candidate = one.candidate === 'live' ? live : recorded(suspect, name + '.candidate.jsonl')
  const row = (text) => ({ classify: { state: text, options: ['a', 'b'] }, embed: text, rank: { query: text, documents: ['a', 'b'] } })
  const cases = Array.from({ length: ${CASES} }, (_, number) => row('case ' + number)[task])
  describe('with', { retry: one.retry, skip: one.skipped && !preparing }, () =>
    describeBackendAgreement(name, { task, reference, candidate, cases }),
  )
}`

test('no mix of parts, retries, skips and recordings passes a wrong candidate, or fails a sound one', async () => {
  vi.stubEnv('GITHUB_STEP_SUMMARY', '')
  const folder = project({ 'a.test.ts': GATES, 'scenarios.json': JSON.stringify(SCENARIOS), weights: 'sound' })
  const prepared = await runVitest(folder, [], { RUN: 'prepare' })
  expect(prepared.code, prepared.output).toBe(0)

  let runs = 0
  async function release(part = ''): Promise<Report> {
    await runVitest(folder, [], { ...RELEASE, RUN: `run ${runs++}`, MODEL_GATES_SHARD: part })
    const own = part && `part-${part.replace('/', '-of-')}`
    return JSON.parse(readFileSync(join(folder, 'model-gates-report', own, 'report.json'), 'utf8'))
  }

  // One run of Vitest holds every scenario, and each is judged as a release of its own.
  async function passing(...reports: Report[]): Promise<string[]> {
    const names: string[] = []
    for (const { name } of SCENARIOS) {
      const own = reports.map((report) => ({ ...report, gates: report.gates.filter((gate) => gate.name === name) }))
      expect(own.map(({ gates, errors }) => [gates.length, errors])).toEqual(own.map(() => [1, []]))
      const merged = async () => {
        const parts = scratch(Object.fromEntries(own.map((one, at) => [`${at}/report.json`, JSON.stringify(one)])))
        return (await mergeReports([parts], joinParts, { reportDir: parts })).report
      }
      if ((own[0].part ? await merged() : judgeRun(own[0])).verdict !== 'failed') names.push(name)
    }
    return names
  }

  const measured = SCENARIOS.filter(
    ({ skipped, reference, candidate }) => !skipped && reference !== 'recorded now' && candidate === 'live',
  ).map(({ name }) => name)
  expect(measured.length).toBeGreaterThan(SCENARIOS.length / 3)
  const sound = [await release('1/2'), await release('2/2')]
  expect(await passing(...sound)).toEqual(measured)
  expect(await passing(await release())).toEqual(measured)

  writeFileSync(join(folder, 'weights'), 'broken')
  const broken = [await release('1/2'), await release('2/2')]
  const mixes = [
    broken,
    [broken[0], sound[1]],
    [sound[0], broken[1]],
    [broken[0]],
    [await release('1/1')],
    [await release()],
  ]
  for (const [index, reports] of mixes.entries()) expect(await passing(...reports), `mix ${index}`).toEqual([])
})
