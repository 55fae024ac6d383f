// The plugin adds this file to `setupFiles` in place of lazy-setup.ts, where `require` cannot load the matchers.
import { expect, vi } from 'vitest'
import * as matchers from './in-node.ts'
import { sourceWithGates } from './names.ts'
import { watchRuns } from './unasserted-runs.ts'

expect.extend({ ...matchers } as Parameters<typeof expect.extend>[0])
watchRuns()

if (sourceWithGates(expect.getState().testPath!)) vi.setConfig({ includeTaskLocation: true } as object)
