// The plugin adds this file to `setupFiles` where lazy-setup.ts cannot work.
import { expect } from 'vitest'
import * as matchers from './index.ts'

expect.extend({ ...matchers } as Parameters<typeof expect.extend>[0])
