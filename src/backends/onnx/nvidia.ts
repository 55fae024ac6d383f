import { amongCards, type Device } from '../device.ts'
import type { Machine } from './machine.ts'

interface Card {
  index: string
  uuid: string
  name: string
}

/** Every NVIDIA card, whether or not CUDA may see it. */
export async function nvidiaCards(machine: Machine): Promise<Card[]> {
  const lines = await machine.output('nvidia-smi', ['--query-gpu=index,uuid,name', '--format=csv,noheader'])
  return (lines ?? []).flatMap((line) => {
    const [, index, uuid, name] = /^(\d+), (\S+), (.+)$/.exec(line) ?? []
    return name ? [{ index: index!, uuid: uuid!, name }] : []
  })
}

/** The card that CUDA calls `deviceId`. Unless told otherwise it counts from the fastest, and nvidia-smi by bus. */
export async function cudaDevice(deviceId: number, machine: Machine): Promise<Device> {
  const { CUDA_VISIBLE_DEVICES: visible, CUDA_DEVICE_ORDER: order } = machine.env
  const id = (visible === undefined ? String(deviceId) : visible.split(',')[deviceId]?.trim()) ?? ''
  const cards = await nvidiaCards(machine)
  const chosen = cards.filter(({ index, uuid }) =>
    id.startsWith('GPU-') ? uuid.startsWith(id) : order === 'PCI_BUS_ID' && index === id,
  )
  const names = (chosen.length > 0 ? chosen : cards).map(({ name }) => name)
  const remedy = 'CUDA_DEVICE_ORDER=PCI_BUS_ID and CUDA_VISIBLE_DEVICES'
  return { kind: 'hardware', ...amongCards(names, remedy, 'NVIDIA GPU') }
}
