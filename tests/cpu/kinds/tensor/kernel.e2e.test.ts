import { expect, test } from 'vitest'
import { ROOT, run } from '../../../support/project.ts'

test('without WebAssembly, the plain version gives the verdict', async () => {
  const script = `import { compareTensors } from './dist/core.js'
console.log(typeof WebAssembly, compareTensors(Float32Array.of(1, 2), Float32Array.of(1, 3)).mismatches)`
  const args = ['--input-type=module', '--import', 'data:text/javascript,delete globalThis.WebAssembly', '-e', script]
  expect((await run(process.execPath, args, { cwd: ROOT })).output).toBe('undefined 1\n')
})
