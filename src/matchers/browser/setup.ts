// What setup.ts is to a test in Node.
import { beforeEach, expect, vi } from 'vitest'
import { takeGpu } from '../../fixtures/define-test.ts'
import { pageDevices } from '../../fixtures/page-devices.ts'
import { pageImages } from '../../formats/image/in-page.ts'
import * as matchers from '../index.ts'
import { setSide } from '../side.ts'
import { askNode } from './ask-node.ts'
import { describeRemoteModel, openRemoteBaseline } from './remote-store.ts'

/** A function, since without `isolate` a module runs only for the first test file. */
export async function setUpPage(): Promise<void> {
  expect.extend({ ...matchers } as Parameters<typeof expect.extend>[0])
  setSide(async () => ({ images: pageImages, openBaseline: openRemoteBaseline, describeModel: describeRemoteModel }))

  // In Node, a suite with `gpu: true` does this. A page has no suite, so the tag must.
  beforeEach(async ({ task, skip }) => {
    if (task.tags?.includes('gpu')) await takeGpu(pageDevices, { task, skip })
  })

  if (await askNode('namesGates')) vi.setConfig({ includeTaskLocation: true } as object)
}
