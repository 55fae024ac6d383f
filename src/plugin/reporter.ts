// Every run loads this file, so all that only a run with gates needs is in finish.ts.
import { existsSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { SerializedError } from 'vitest'
import type {
  Reporter,
  TestCase,
  TestModule,
  TestRunEndReason,
  TestSpecification,
  TestSuite,
  Vitest,
} from 'vitest/node'
import { GPU_SKIP_NOTE } from '../backends/device.ts'
import { plural } from '../base/text.ts'
import { BASELINES } from '../formats/baseline/location.ts'
import { commitAt } from '../gates/engine/commit.ts'
import { readShard } from '../gates/engine/shard.ts'
import { HAS_PLUGIN } from '../report/record.ts'
import { DEFAULT_REPORT_DIR, folderOf, type Run } from '../report/report.ts'
import { putBack, setAside } from '../report/set-aside.ts'
import { fileKey, metaOf, pathOf, SHORT_GPU_NOTE, stampOf } from './meta.ts'
import type { ModelGatesOptions } from './options.ts'

const MACHINE_REPORTERS = ['json', 'junit', 'tap', 'tap-flat']

export class GateReporter implements Reporter {
  readonly #vitest: Vitest
  readonly #options: ModelGatesOptions[] = []
  readonly #hidingSkips = new Set<string>()
  #release = false
  #commit: string | undefined
  #files: string[] | undefined
  #setAside: string[] = []

  constructor(vitest: Vitest) {
    this.#vitest = vitest
  }

  configure(options: ModelGatesOptions, release: boolean): void {
    this.#options.push(options)
    this.#release ||= release
  }

  async onTestRunStart(specifications: readonly TestSpecification[]): Promise<void> {
    // Vitest 4 works out a merged file's id from its absolute path, and so loses every file that ran at another one.
    for (const [at, { id, filepath }] of (this.#vitest.state.blobs?.files ?? []).entries())
      if (specifications[at]?.moduleId === filepath) Object.assign(specifications[at], { taskId: id })
    // To every project, since one reporter judges them all.
    for (const project of this.#vitest.projects) project.provide(HAS_PLUGIN as never, true as never)
    const part = this.#part()
    if (part) this.#commit = commitAt(this.#vitest.config.root)
    const folders = new Set([null, part].map((one) => folderOf(this.#reportDir(), one)))
    this.#setAside = [...folders].filter(setAside)
    // Vitest 5's `specifications` are this shard's alone.
    const { filenamePattern } = this.#vitest as { filenamePattern?: string[] }
    if (!part?.files) return
    const all = await this.#vitest.getRelevantTestSpecifications(filenamePattern)
    this.#files = all.map(({ project, moduleId }) => fileKey(project, moduleId))
  }

  // Vitest prints a note beside every skipped test, and one line at the end says it better.
  onTestCaseResult({ id }: TestCase): void {
    const result = this.#vitest.state.idMap.get(id)?.result as { note?: string } | undefined
    if (result?.note === GPU_SKIP_NOTE) result.note = SHORT_GPU_NOTE
  }

  // Vitest lists every test of a file that failed, and most of a contract's are for abilities that the backend lacks.
  onTestSuiteResult(suite: TestSuite): void {
    const { config } = this.#vitest
    const isContract = metaOf(suite).modelGates?.some((one) => one.type === 'suite' && one.gate === 'contract')
    if (!isContract || suite.state() !== 'failed' || (config.hideSkippedTests && this.#hidingSkips.size === 0)) return
    this.#hidingSkips.add(suite.module.id)
    Reflect.set(config, 'hideSkippedTests', true)
  }

  async onTestModuleEnd({ id }: TestModule): Promise<void> {
    // Lets the other reporters print first.
    await Promise.resolve()
    if (this.#hidingSkips.delete(id) && this.#hidingSkips.size === 0)
      Reflect.set(this.#vitest.config, 'hideSkippedTests', false)
  }

  async onTestRunEnd(
    ran: readonly TestModule[],
    unhandled: readonly SerializedError[],
    reason: TestRunEndReason,
  ): Promise<void> {
    const vitest = this.#vitest
    const { config } = vitest
    const merging = vitest.state.blobs !== undefined
    // Before any `await`, since the blob reporter stores the tasks at once.
    const run = { shard: config.shard, files: this.#files, release: this.#release, commit: this.#commit }
    if (!merging) for (const module of ran) metaOf(module).modelGatesRun = stampOf(run)

    const modules = config.watch ? vitest.state.getTestModules() : ran
    const tests = modules.flatMap(({ children }) => [...children.allTests()])
    const suites = modules.flatMap(({ children }) => [...children.allSuites()])
    const hasGates =
      [...tests, ...suites].some((task) => metaOf(task).modelGates) ||
      modules.some((module) => metaOf(module).modelGatesUnasserted)
    const skipped = tests.map((test) => test.result()).filter((one) => 'note' in one && one.note === SHORT_GPU_NOTE)
    const gpuLine = skipped.length > 0 ? [`${plural(skipped.length, 'GPU test')} skipped. ${GPU_SKIP_NOTE}`] : []

    const folders = new Set(modules.map((module) => dirname(pathOf(module))))
    const hasBaselines = [...folders].some((folder) => existsSync(join(folder, BASELINES)))

    const part = this.#part()
    // With a base, a run from which every gate is gone has something to report.
    const base = process.env.MODEL_GATES_BASE || config.env?.MODEL_GATES_BASE || undefined
    let finished = { lines: [] as string[], reported: false }
    if (hasGates || hasBaselines || merging || this.#release || config.shard || part || base) {
      const { finish } = await import('./finish.ts')
      const colour = !this.#stdoutIsData() && process.stdout.isTTY && process.stdout.hasColors()
      finished = await finish(vitest, {
        modules,
        unhandled,
        reason,
        options: this.#options,
        release: this.#release,
        part,
        commit: this.#commit,
        reportDir: this.#reportDir(),
        base,
        colour,
      })
    } else {
      // Lets the other reporters print first.
      await Promise.resolve()
    }
    // A run of other tests says nothing against the last report.
    if (!finished.reported && reason === 'passed' && unhandled.length === 0) this.#setAside.forEach(putBack)
    const text = [...gpuLine, ...finished.lines].map((line) => ` ${line}\n`).join('')
    if (text) vitest.logger[this.#stdoutIsData() ? 'error' : 'log'](text)
  }

  #part(): Run['part'] {
    const { config, state } = this.#vitest
    if (state.blobs) return null
    const [files, cases] = [config.shard?.count === 1 ? undefined : config.shard, readShard()]
    return files || cases ? { ...(files && { files }), ...(cases && { cases }) } : null
  }

  #reportDir(): string {
    return resolve(
      this.#vitest.config.root,
      this.#options.find((one) => one.reportDir)?.reportDir ?? DEFAULT_REPORT_DIR,
    )
  }

  #stdoutIsData(): boolean {
    const { reporters, outputFile } = this.#vitest.config
    return reporters.some((one) => {
      if (!Array.isArray(one) || !MACHINE_REPORTERS.includes(one[0])) return false
      const [name, options] = one as [string, { outputFile?: string }?]
      const file = options?.outputFile ?? (typeof outputFile === 'object' ? outputFile[name] : outputFile)
      return name.startsWith('tap') || !file
    })
  }
}
