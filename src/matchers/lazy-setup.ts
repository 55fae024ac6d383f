// The plugin adds this file to `setupFiles`. It runs before every test file, so the matchers load only for a file
// that names one, or else on the first call, with `require`, since most of them are synchronous.
import { expect, vi } from 'vitest'
import { MATCHER_NAMES, sourceWithGates } from './names.ts'
import { watchRuns } from './unasserted-runs.ts'

type Matchers = Parameters<typeof expect.extend>[0]

let loaded: Matchers | undefined
const stubs: Matchers = {}
for (const name of MATCHER_NAMES) {
  stubs[name] = function (received, ...args) {
    // An import would cost each test file a call to Vite.
    loaded ??= process.getBuiltinModule('node:module').createRequire(import.meta.url)('./in-node.js') as Matchers
    return Reflect.apply(loaded[name]!, this, [received, ...args]) as never
  }
}
expect.extend(stubs)
watchRuns()

if (sourceWithGates(expect.getState().testPath!)) {
  // `require` can fail while an `import()` of the same modules is under way, so it is only for a matcher in a helper.
  loaded = { ...(await import('./in-node.ts')) } as Matchers
  // The reporter reads the source of a test that never ran, to tell whether it is a gate. Finding where tests are is
  // too slow to do in every file.
  vi.setConfig({ includeTaskLocation: true } as object)
}
