import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { resolveModelFile } from '../../src/backends/model-file.ts'
import { scratch } from './project.ts'

/** The file, with zeros for the 384 floats that follow a weight's name and the header of its data. */
export async function withZeroed(model: string, weight: string) {
  const bytes = readFileSync(await resolveModelFile(model))
  const lead = Buffer.concat([Buffer.from(weight), Buffer.of(0x4a, 0x80, 0x0c)])
  expect(bytes.includes(lead)).toBe(true)
  const start = bytes.indexOf(lead) + lead.length
  return join(scratch({ 'model.onnx': bytes.fill(0, start, start + 4 * 384) }), 'model.onnx')
}
