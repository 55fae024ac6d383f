import { expect, test } from 'vitest'
import { compareDetections } from '../../../../src/core.ts'

const at = (xmin: number, score = 0.98, label = 'cat') => ({
  label,
  score,
  box: { xmin, ymin: 0, xmax: xmin + 100, ymax: 50 },
})

test('a match has the same label, and an IoU of at least minIou', () => {
  const narrower = { ...at(0), box: { ...at(0).box, xmax: 90 } }
  expect(compareDetections([narrower], [at(0)]).pass).toBe(true)
  expect(compareDetections([at(6)], [at(0)]).pass).toBe(false)
  expect(compareDetections([at(6)], [at(0)], { minIou: 0.8 }).pass).toBe(true)
  expect(compareDetections([at(0, 0.98, 'dog')], [at(0)]).pass).toBe(false)
  expect(() => compareDetections([at(500)], [at(0)], { minIou: 0 })).toThrow('above 0')
})

test('a failure shows the boxes', () => {
  expect(compareDetections([at(0), at(1250)], [at(0), at(300, 0.91, 'remote')]).message).toMatchInlineSnapshot(`
    "F1 0.5 is below 1 (minF1): 1 of 2 boxes lost and 1 added, in 1 of 1 case

      case  lost                          added
      0     remote [300 0 400 50] (0.91)  cat [1250 0 1350 50] (0.98)

      By label: cat 0 lost and 1 added, remote 1 lost and 0 added.
      Nearest limit that passes: minF1 0.5"
  `)
})

test('one box cannot stand for two, and a box that suits two goes where it is needed', () => {
  expect(compareDetections([at(1)], [at(0), at(2)])).toMatchObject({ matched: 1, lost: 1 })
  expect(compareDetections([at(1), at(-4)], [at(0, 0.99), at(5)])).toMatchObject({ pass: true, matched: 2 })
})

test('a box without area matches only itself', () => {
  const point = (x: number) => ({ ...at(0), box: { xmin: x, ymin: 1, xmax: x, ymax: 1 } })
  expect([1, 2].map((x) => compareDetections([point(x)], [point(1)]).pass)).toEqual([true, false])
})

test('a tie margin excuses a box near the threshold, and no sure one', () => {
  const lose = (score: number, options: object) =>
    compareDetections([at(0)], [at(0), at(300, score)], { tieMargin: 0.05, ...options })
  expect(lose(0.53, {})).toMatchObject({ pass: true, excused: 1 })
  expect(lose(0.93, {}).pass).toBe(false)
  expect(lose(0.93, { threshold: 0.9 })).toMatchObject({ pass: true, excused: 1 })
  // A box at 0.26 shows that this model cuts lower than 0.5.
  expect(compareDetections([at(0, 0.26)], [at(0, 0.26), at(300, 0.45)], { tieMargin: 0.05 }).pass).toBe(false)
})

test('a reference without a box has checked nothing', () => {
  expect(() => compareDetections({ a: [], b: [] }, { a: [], b: [] })).toThrow('finds no box in any case')
})

test.for([0.1, 0.5, 0.9])('at a minIou of %d, a box that starts as far away as it can still matches', (minIou) => {
  const from = (xmin: number) => [{ ...at(0), box: { ...at(0).box, xmin } }]
  const passes = (xmin: number) => compareDetections([at(900), ...from(xmin)], [at(0), at(900)], { minIou }).pass
  const [wider, narrower] = [100 - 100 / minIou, 100 - 100 * minIou]
  expect([wider - 0.01, wider, narrower, narrower + 0.01].map(passes)).toEqual([false, true, true, false])
})
