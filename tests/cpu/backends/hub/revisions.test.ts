import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { readBeside, resolveModelFile } from '../../../../src/backends/model-file.ts'
import { scriptedRepository } from './scripted-hub.ts'

const read = async (rest: string) => readFileSync(await resolveModelFile(`hf:owner/repo${rest}`), 'utf8')

test('a repository stays at one commit after a push, until its ref is deleted', async () => {
  const { push, folder } = await scriptedRepository({ reference: 'old', candidate: 'old too' })
  expect(await read('/reference')).toBe('old')
  push({ reference: 'new', candidate: 'new too', added: 'added' })
  expect([await read('/candidate'), await read('/reference')]).toEqual(['old too', 'old'])

  const ref = join(folder, 'refs', 'main')
  await expect(read('/added')).rejects.toThrow(`for the newest commit, delete ${ref}`)
  rmSync(ref)
  expect([await read('/added'), await read('/reference')]).toEqual(['added', 'new'])
})

test('two first downloads with a push between them take one commit', async () => {
  const { push } = await scriptedRepository({
    get a() {
      push({ a: 'new a', b: 'new b' })
      return 'old a'
    },
    b: 'old b',
  })
  expect((await Promise.all([read('/a'), read('/b')])).join()).toMatch(/^(\w+) a,\1 b$/)
})

test.for([
  ['refs/pr/1', 'refs/pr/1'],
  ['refs%2Fpr%2F1', 'refs/pr/1'],
  ['refs/convert/onnx', 'refs/convert/onnx'],
  ['team%2Fint8', 'team/int8'],
])('@%s names a revision', async ([written, ref]) => {
  const { push, folder } = await scriptedRepository({ 'onnx/a': 'main' })
  const commit = push({ 'onnx/a': 'proposed', 'config.json': '{"size":2}' }, ref)
  expect([await read(`@${written}/onnx/a`), await read('/onnx/a')]).toEqual(['proposed', 'main'])
  expect(await readBeside(`hf:owner/repo@${written}/onnx/a`, 'config.json')).toEqual({ size: 2 })
  expect(readFileSync(join(folder, 'refs', ref), 'utf8')).toBe(commit)
  await expect(read('@..%2F..%2Fx/a')).rejects.toThrow('does not name a file')
})

test.for(['HF_HUB_OFFLINE', 'TRANSFORMERS_OFFLINE'])('under %s, not cached is not absent', async (variable) => {
  const { requests, folder, commit } = await scriptedRepository({ model: 'x', 'config.json': '{"size":2}' })
  const beside = (name: string) => readBeside('hf:owner/repo/model', name)
  await read('/model')
  await beside('asked.json')
  vi.stubEnv(variable, '1')
  requests.length = 0
  expect(await beside('asked.json')).toEqual({})
  for (const name of ['config.json', 'modules.json'])
    await expect(beside(name)).rejects.toThrow(
      `${variable} is set, and the cache does not say whether hf:owner/repo/${name}`,
    )

  // As `hf download` leaves it.
  mkdirSync(join(folder, 'trees'))
  const tree = { format_version: 1, files: { model: {}, 'config.json': {} } }
  writeFileSync(join(folder, 'trees', `${commit}.json`), JSON.stringify(tree))
  expect(await beside('modules.json')).toEqual({})
  await expect(beside('config.json')).rejects.toThrow(`${variable} is set`)
  expect(requests).toEqual([])
})

test('a commit that the hub has dropped does not make its files absent', async () => {
  const { commits, commit, push } = await scriptedRepository({ model: 'x', 'config.json': '{}' })
  await read('/model')
  push(commits.get(commit)!)
  commits.delete(commit)
  await expect(readBeside('hf:owner/repo/model', 'config.json')).rejects.toThrow('for the newest commit, delete')
})

test('a pull request that has moved is not gated at its old commit', async () => {
  const { push, folder } = await scriptedRepository({ model: 'main' })
  push({ model: 'sound' }, 'refs/pr/1')
  expect([await read('@refs/pr/1/model'), await read('@refs/pr/1/model')]).toEqual(['sound', 'sound'])
  const commit = push({ model: 'broken' }, 'refs/pr/1')
  await expect(read('@refs/pr/1/model')).rejects.toThrow(`has moved to ${commit.slice(0, 7)}`)
  vi.stubEnv('HF_HUB_OFFLINE', '1')
  expect(await read('@refs/pr/1/model')).toBe('sound')
  vi.stubEnv('HF_HUB_OFFLINE', '')
  rmSync(join(folder, 'refs', 'refs', 'pr', '1'))
  expect(await read('@refs/pr/1/model')).toBe('broken')
})

test('nor is a file of it that the cache lacks, and a cached one is not taken for absent', async () => {
  const { push } = await scriptedRepository({ model: 'main' })
  push({ a: 'sound', b: 'sound', 'config.json': '{}' }, 'refs/pr/1')
  const config = () => readBeside('hf:owner/repo@refs/pr/1/a', 'config.json')
  await config()
  push({ a: 'broken', b: 'broken' }, 'refs/pr/1')
  await expect.soft(read('@refs/pr/1/b')).rejects.toThrow('has moved to')
  await expect.soft(config()).rejects.toThrow('for the newest commit, delete')
})
