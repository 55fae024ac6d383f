import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'

declare module 'vitest' {
  interface ProvidedContext {
    installed?: string
  }
}

/**
 * Copies the built package to a folder under node_modules. A user's Vitest then leaves it to Node, as it does with an
 * installed package. Linked to the checkout, it would be transformed again for every run.
 */
export default function install(project: TestProject): () => void {
  const root = join(import.meta.dirname, '..', '..')
  const cache = join(root, 'node_modules', '.cache')
  mkdirSync(cache, { recursive: true })
  const folder = mkdtempSync(join(cache, 'installed-'))
  const { files } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  const copy = () => {
    for (const name of ['package.json', ...files.filter((one: string) => !one.startsWith('!'))]) {
      cpSync(join(root, name), join(folder, name), { recursive: true })
    }
  }
  copy()
  project.onTestsRerun(copy)
  project.provide('installed', folder)
  return () => rmSync(folder, { recursive: true, force: true })
}
