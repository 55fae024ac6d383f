import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { installBinaries, missingBinaries } from '../../scripts/llama-binaries.ts'
import { ROOT, scratch } from '../support/project.ts'

const RUNTIME = 'node_modules/node-llama-cpp/package.json'
const METAL = '@node-llama-cpp/mac-arm64-metal'
const MAC = { platform: 'darwin', arch: 'arm64', cuda: false }

afterEach(() => void vi.unstubAllEnvs())

test.for([
  ['darwin', 'arm64', false, ['mac-arm64-metal']],
  ['win32', 'arm64', false, ['win-arm64']],
  ['win32', 'x64', false, ['win-x64', 'win-x64-vulkan']],
  ['linux', 'x64', true, ['linux-x64', 'linux-x64-cuda', 'linux-x64-cuda-ext', 'linux-x64-vulkan']],
] as const)('%s %s, with CUDA %s, needs %j', ([platform, arch, cuda, names]) => {
  const manifest = readFileSync(join(ROOT, RUNTIME), 'utf8')
  expect(missingBinaries(scratch({ [RUNTIME]: manifest }), { platform, arch, cuda })).toEqual(
    names.map((name) => [`@node-llama-cpp/${name}`, JSON.parse(manifest).version]),
  )
})

test('this checkout lacks none', () => {
  expect(missingBinaries(ROOT, { platform: process.platform, arch: process.arch, cuda: false })).toEqual([])
})

/** A clone whose node-llama-cpp asks for this package, and which holds an older one. npm stays offline. */
function cloneAsking(wanted: string): string {
  vi.stubEnv('npm_config_offline', 'true')
  vi.stubEnv('npm_config_install_links', 'true')
  vi.stubEnv('npm_config_cache', scratch())
  return scratch({
    [RUNTIME]: JSON.stringify({ optionalDependencies: { [METAL]: wanted } }),
    [`node_modules/${METAL}/package.json`]: '{ "version": "1.0.0" }',
  })
}

test('a missing package is installed where Node finds it, and nothing else changes', () => {
  const source = scratch({ 'package.json': JSON.stringify({ name: METAL, version: '2.0.0' }), 'bins/llama.node': '' })
  const root = cloneAsking(`file:${source}`)
  installBinaries(root, MAC)
  expect(existsSync(join(root, 'node_modules', METAL, 'bins/llama.node'))).toBe(true)
  expect([readdirSync(root), readdirSync(join(root, 'node_modules'))]).toEqual([
    ['node_modules'],
    ['@node-llama-cpp', 'node-llama-cpp'],
  ])
})

test('one that cannot be had is named, with another way', () => {
  expect(() => installBinaries(cloneAsking('2.0.0'), MAC)).toThrow(
    /mac-arm64-metal@2.0.0, which did not install. To compile/,
  )
})

test.for(['darwin-arm64', 'win32-x64'])('the lockfile has every other native package for %s', (platform) => {
  const lockfile = readFileSync(join(ROOT, 'pnpm-lock.yaml'), 'utf8')
  const families = (target: string) =>
    Array.from(lockfile.matchAll(new RegExp(`^  '?(\\S+?)${target}\\S*@`, 'gm')), ([, family]) => family)
  // On Windows, libvips is inside sharp's own package.
  const wanted = families('linux-x64').filter((family) => !/node-llama-cpp|libvips/.test(family))
  expect(wanted).toContain('@rolldown/binding-')
  expect(families(platform)).toEqual(expect.arrayContaining(wanted))
})
