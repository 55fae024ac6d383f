// The plugin adds this file to `setupFiles` in place of lazy-setup.ts, where `require` cannot load the matchers.
import { expect, vi } from 'vitest'
import * as matchers from './index.ts'
import { sourceWithMatchers } from './names.ts'

expect.extend({ ...matchers } as Parameters<typeof expect.extend>[0])

if (sourceWithMatchers(expect.getState().testPath!)) vi.setConfig({ includeTaskLocation: true } as object)
