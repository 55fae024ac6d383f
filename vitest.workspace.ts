import type { TestProjectInlineConfiguration } from 'vitest/config'

// Vitest 4 no longer finds this file by itself: vitest.config.ts imports it.
export const projects: TestProjectInlineConfiguration[] = [
  {
    extends: true,
    test: { name: 'cpu', include: ['tests/cpu/**/*.test.ts'], sequence: { groupOrder: 0 } },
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
