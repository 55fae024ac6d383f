import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { TestCase, TestModule } from 'vitest/node'
import { baselineFolder, BASELINES, isBaselineFileName } from '../formats/baseline/location.ts'
import type { BaselineUse } from '../matchers/baseline/options.ts'
import type { GateRecord } from '../report/record.ts'
import { pathOf } from './meta.ts'

/**
 * The absolute paths of the baselines that no test uses. A test file is judged only when every test in it ran and passed,
 * in every project that has it: any other test may have stopped short of a baseline.
 */
export async function obsoleteBaselines(testModules: readonly TestModule[]): Promise<string[]> {
  const byFile = new Map<string, TestModule[]>()
  for (const module of testModules) byFile.set(pathOf(module), [...(byFile.get(pathOf(module)) ?? []), module])

  const obsolete: string[] = []
  for (const [testFile, modules] of byFile) {
    const stored = await baselinesOf(testFile)
    if (stored.length === 0 || !ranWhole(testFile, modules)) continue
    const used = new Set(testsOf(modules).flatMap(usedFiles))
    obsolete.push(...stored.filter(({ name }) => !used.has(name)).map(({ path }) => path))
  }

  for (const folder of new Set([...byFile.keys()].map((testFile) => dirname(testFile)))) {
    const deleted = (await list(join(folder, BASELINES))).filter((name) => !existsSync(join(folder, name)))
    for (const name of deleted) obsolete.push(...(await baselinesOf(join(folder, name))).map(({ path }) => path))
  }
  return obsolete.sort()
}

function ranWhole(testFile: string, modules: TestModule[]): boolean {
  const { vitest } = modules[0]!.project
  // A project that `--project` leaves out is not even listed.
  if ([vitest.config.project ?? []].flat().length > 0) return false
  const ran = new Set(modules.map(({ project }) => project.name))
  if (vitest.projects.some((project) => !ran.has(project.name) && project.matchesTestGlob(testFile))) return false

  const suites = modules.flatMap((module) => [module, ...module.children.allSuites()])
  const passed = (test: TestCase): boolean => test.result().state === 'passed' && !test.options.fails
  return suites.every((suite) => suite.state() === 'passed') && testsOf(modules).every(passed)
}

function testsOf(modules: TestModule[]): TestCase[] {
  return modules.flatMap((module) => [...module.children.allTests()])
}

function usedFiles(test: TestCase): string[] {
  const { modelGates = [] } = test.meta() as { modelGates?: GateRecord[] }
  const verdicts = modelGates.map((record) => (record as { verdict?: { baseline?: BaselineUse } }).verdict)
  return verdicts.flatMap((verdict) => verdict?.baseline?.file ?? [])
}

async function baselinesOf(testFile: string): Promise<{ name: string; path: string }[]> {
  const folder = baselineFolder(testFile)
  return (await list(folder)).filter(isBaselineFileName).map((name) => ({ name, path: join(folder, name) }))
}

function list(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => [])
}
