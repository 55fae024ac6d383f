// The plugin adds this file to `setupFiles`. It runs before every test file, so the matchers load only when one is
// called, and with `require`, since most of them are synchronous.
import { expect, vi } from 'vitest'
import { MATCHER_NAMES, sourceWithMatchers } from './names.ts'

type Matchers = Parameters<typeof expect.extend>[0]

let loaded: Matchers | undefined
const stubs: Matchers = {}
for (const name of MATCHER_NAMES) {
  stubs[name] = function (received, ...args) {
    // An import would cost each test file a call to Vite.
    loaded ??= process.getBuiltinModule('node:module').createRequire(import.meta.url)('./index.js') as Matchers
    return Reflect.apply(loaded[name]!, this, [received, ...args]) as never
  }
}
expect.extend(stubs)

// The reporter reads the source of a test that never ran, to tell whether it is a gate. Finding where tests are is too
// slow to do in every file.
if (sourceWithMatchers(expect.getState().testPath!)) vi.setConfig({ includeTaskLocation: true } as object)
