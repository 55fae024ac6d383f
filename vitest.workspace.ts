import { availableParallelism } from 'node:os'
import type { TestProjectInlineConfiguration } from 'vitest/config'

// Vitest would leave one core idle, which on a small machine is half of them.
const maxWorkers = Math.min(availableParallelism(), 8)
const END_TO_END = 'tests/cpu/**/*.e2e.test.ts'

// Vitest 4 no longer finds this file by itself: vitest.config.ts imports it.
export const projects: TestProjectInlineConfiguration[] = [
  {
    extends: true,
    // The source alone, in one process a core: no build, no model runtime and no other program.
    test: {
      name: 'quick',
      include: ['tests/cpu/**/*.test.ts'],
      exclude: [END_TO_END],
      isolate: false,
      maxWorkers,
      sequence: { groupOrder: 0 },
    },
  },
  {
    extends: true,
    test: {
      name: 'e2e',
      include: [END_TO_END],
      globalSetup: ['tests/support/install.ts'],
      maxWorkers,
      sequence: { groupOrder: 0 },
    },
  },
  {
    extends: true,
    // One process owns the GPU and keeps its models between files. Native addons need forks, not threads.
    test: {
      name: 'gpu',
      include: ['tests/gpu/**/*.test.ts'],
      pool: 'forks',
      maxWorkers: 1,
      isolate: false,
      sequence: { groupOrder: 1 },
    },
  },
]
