// The plugin adds this file to `setupFiles`. It runs before every test file, so the matchers load only when one is
// called, and with `require`, since most of them are synchronous.
import { createRequire } from 'node:module'
import { expect } from 'vitest'
import { MATCHER_NAMES } from './names.ts'

type Matchers = Parameters<typeof expect.extend>[0]

let loaded: Matchers | undefined
const stubs: Matchers = {}
for (const name of MATCHER_NAMES) {
  stubs[name] = function (received, ...args) {
    loaded ??= createRequire(import.meta.url)('./index.js') as Matchers
    return Reflect.apply(loaded[name]!, this, [received, ...args]) as never
  }
}
expect.extend(stubs)
