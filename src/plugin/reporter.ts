// Every run loads this file, so all that only a run with gates needs is in finish.ts.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { SerializedError } from 'vitest'
import type { Reporter, TestCase, TestModule, TestRunEndReason, Vitest } from 'vitest/node'
import { GPU_SKIP_NOTE } from '../backends/device.ts'
import { plural } from '../base/text.ts'
import { BASELINES } from '../formats/baseline/location.ts'
import { metaOf, SHORT_GPU_NOTE, stampOf } from './meta.ts'
import type { ModelGatesOptions } from './options.ts'

const MACHINE_REPORTERS = ['json', 'junit', 'tap', 'tap-flat']

export class GateReporter implements Reporter {
  readonly #vitest: Vitest
  readonly #options: ModelGatesOptions[] = []
  #release = false

  constructor(vitest: Vitest) {
    this.#vitest = vitest
  }

  configure(options: ModelGatesOptions, release: boolean): void {
    this.#options.push(options)
    this.#release ||= release
  }

  // Vitest prints a note beside every skipped test, and one line at the end says it better.
  onTestCaseResult({ id }: TestCase): void {
    const result = this.#vitest.state.idMap.get(id)?.result as { note?: string } | undefined
    if (result?.note === GPU_SKIP_NOTE) result.note = SHORT_GPU_NOTE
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
    if (!merging) for (const module of ran) metaOf(module).modelGatesRun = stampOf(config.shard, this.#release)

    const modules = config.watch ? vitest.state.getTestModules() : ran
    const tests = modules.flatMap(({ children }) => [...children.allTests()])
    const suites = modules.flatMap(({ children }) => [...children.allSuites()])
    const hasGates = [...tests, ...suites].some((task) => metaOf(task).modelGates)
    const skipped = tests.map((test) => test.result()).filter((one) => 'note' in one && one.note === SHORT_GPU_NOTE)
    const gpuLine = skipped.length > 0 ? [`${plural(skipped.length, 'GPU test')} skipped. ${GPU_SKIP_NOTE}`] : []

    const folders = new Set(modules.map(({ moduleId }) => dirname(moduleId)))
    const hasBaselines = [...folders].some((folder) => existsSync(join(folder, BASELINES)))

    let lines: string[] = []
    if (hasGates || hasBaselines || merging || this.#release || config.shard) {
      const { finish } = await import('./finish.ts')
      const colour = !this.#stdoutIsData() && process.stdout.isTTY && process.stdout.hasColors()
      lines = await finish(vitest, {
        modules,
        unhandled,
        reason,
        options: this.#options,
        release: this.#release,
        colour,
      })
    } else {
      // Lets the other reporters print first.
      await Promise.resolve()
    }
    const text = [...gpuLine, ...lines].map((line) => ` ${line}\n`).join('')
    if (text) vitest.logger[this.#stdoutIsData() ? 'error' : 'log'](text)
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
