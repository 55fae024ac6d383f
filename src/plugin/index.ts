import { extname, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Plugin } from 'vitest/config'
import type { TestProject, Vitest, VitestPluginContext } from 'vitest/node'
import { GPU_SETTINGS, gpuSettings } from '../backends/device.ts'
import { isRecord } from '../base/errors.ts'
import { readShard } from '../gates/engine/shard.ts'
import { isRelease } from '../report/policy.ts'
import { HAS_PLUGIN } from '../report/record.ts'
import { checkPluginOptions, type ModelGatesOptions } from './options.ts'
import { GateReporter } from './reporter.ts'

export type { ModelGatesOptions }

const NAME = 'vitest-model-gates'
const BROWSER_SETUP = 'browser/setup-file'
const EXTENSION = extname(import.meta.url)

// On the global object, since each project's config can load this module afresh.
const REPORTERS = Symbol.for('vitest-model-gates.reporters')
const shared: { [REPORTERS]?: WeakMap<Vitest, GateReporter> } = globalThis as object

/** Registers the matchers, the `gpu` tag and the reporter. */
export function modelGates(options: ModelGatesOptions = {}): Plugin {
  checkPluginOptions(options)
  let isRootOfProjects = false
  return {
    name: NAME,
    api: options,

    // An inline project does not inherit the root's plugins unless it says `extends: true`.
    config({ test }) {
      isRootOfProjects = Boolean(process.env.VITEST && test?.projects)
      for (const project of test?.projects ?? []) {
        if (!isRecord(project) || project instanceof Promise || project.extends === true) continue
        project.plugins = [project.plugins ?? [], modelGates(options)]
      }
      return test?.browser ? import('./browser.ts').then(({ browserConfig }) => browserConfig()) : undefined
    },

    // Vite serves nothing from outside the workspace, where a linked package lies.
    configResolved({ test, server }) {
      if (test?.browser) server.fs.allow.push(setupFile(BROWSER_SETUP).replaceAll(sep, '/'))
    },

    // This fires once for each project, and setup files from `config()` would miss inline projects on Vitest 5.
    configureVitest({ vitest, project }: VitestPluginContext) {
      gpuSettings()
      readShard()
      const release = isRelease() || project.config.env?.MODEL_GATES_RELEASE === '1'
      reporterOf(vitest).configure(options, release)
      // Here too, since `vitest list` loads the test files and starts no run.
      project.provide(HAS_PLUGIN as never, true as never)
      if (project.config.browser.enabled)
        project.provide(GPU_SETTINGS as never, gpuSettings({ ...process.env, ...project.config.env }) as never)

      const { setupFiles, tags } = project.config
      const ours = setupFileFor(project)
      if (!setupFiles.includes(ours)) setupFiles.push(ours)
      if (!tags.some(({ name }) => name === 'gpu')) tags.push({ name: 'gpu', description: 'Runs only with GPU_TEST=1' })
    },

    // Vitest gives a root config no hook of its own, so with no project that has the plugin there is no reporter.
    closeBundle() {
      if (!isRootOfProjects || shared[REPORTERS] || !isRelease()) return
      isRootOfProjects = false
      process.exitCode = 1
      console.error("Release blocked: no gate was judged. Add modelGates() to the plugins of each project's config.")
    },
  }
}

function reporterOf(vitest: Vitest): GateReporter {
  const reporters = (shared[REPORTERS] ??= new WeakMap())
  const known = reporters.get(vitest)
  // A restart in watch mode makes a new config.
  if (known && vitest.config.reporters.includes(known)) return known

  const reporter = new GateReporter(vitest)
  reporters.set(vitest, reporter)
  // First, since it marks tasks before the others print or store them. `--reporter` has been applied by now.
  vitest.config.reporters.unshift(reporter)
  for (const { name, api } of vitest.vite.config.plugins) if (name === NAME) reporter.configure(api, false)
  return reporter
}

/** The lazy setup needs `require()` of an ES module, which a VM pool and a TypeScript source do not have. */
function setupFileFor({ config }: TestProject): string {
  if (config.browser.enabled) return setupFile(BROWSER_SETUP)
  const lazy = EXTENSION === '.js' && process.features.require_module && ['forks', 'threads'].includes(config.pool)
  const file = setupFile(lazy ? 'lazy-setup' : 'setup')
  // Vitest leaves an installed file to Node, which would run it for only the first test file of a worker that is kept.
  // A file with this query, it runs itself.
  const runsOnce =
    !config.isolate && ['forks', 'threads'].includes(config.pool) && config.experimental.viteModuleRunner !== false
  return runsOnce && EXTENSION === '.js' ? `${file.replaceAll(sep, '/')}?init` : file
}

function setupFile(name: string): string {
  return fileURLToPath(new URL(`../matchers/${name}${EXTENSION}`, import.meta.url))
}
