// `pnpm bench` runs every `*.bench.ts` in this folder, each in a process of its own. `pnpm bench planes` runs those
// whose name holds that word.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { availableParallelism, cpus } from 'node:os'
import { join } from 'node:path'

const words = process.argv.slice(2)
const all = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.bench.ts'))
const chosen = all.filter((name) => words.length === 0 || words.some((word) => name.includes(word)))
if (chosen.length === 0) {
  console.error(`No benchmark matches ${words.join(' ')}. There are: ${all.join(', ')}`)
  process.exit(2)
}

console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}`)
for (const name of chosen) {
  console.log(`\n## ${name.replace('.bench.ts', '')}\n`)
  const args = ['--expose-gc', '--import', 'tsx', join(import.meta.dirname, name)]
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1
}
