import { formatCount, formatNumber } from './text.ts'

/** A part of what a gate or a verdict shows. It is plain data and raw text: `report/` draws it, and makes it harmless. */
export type Section = Tiles | Table | Plots | { type: 'image'; title: string; dataUrl: string }

/** Its sections, of which those that are `false` are left out. */
export type View = (Section | false)[]

/** The headline figures, by name. One that is `false` was not measured. */
export interface Tiles {
  type: 'tiles'
  figures: Record<string, string | false>
}

export interface Table {
  type: 'table'
  title: string
  header: string[]
  rows: string[][]
  /** The columns from this one on hold numbers. */
  firstFigure: number
}

/** Only the HTML page draws these. A `legend` names the series of every plot in it. */
export interface Plots {
  type: 'plots'
  plots: Plot[]
  legend?: { title: string; series: string[] }
}

export type Point = [x: number, y: number]

/** A dashed line across a plot. */
export interface PlotLine {
  value: number
  label: string
  /** It is there to compare with, and no limit. */
  quiet?: boolean
  /** It is the figure that was judged, which held or broke. It is drawn solid. */
  figure?: 'good' | 'bad'
}

/**
 * - `sides`: one side's probabilities against the other's, in the band that the limit allows.
 * - `errors`: each case's error, from the worst down. Those beyond `limit` stand out. With `lowest`, the worst is the smallest.
 * - `series`: lines or dots, over a logarithmic x.
 * - `points`: dots over a linear x, each with a name and an interval where it has one. `joined` draws a line through them.
 */
export type Plot = { title: string } & (
  | { type: 'sides'; points: Point[]; limit: number | false; x: string; y: string }
  | {
      type: 'errors'
      errors: number[]
      limit: number | false
      levels: PlotLine[]
      unit: string
      y: string
      lowest: boolean
    }
  | { type: 'grid'; cells: GridCell[]; x: Axis; y: Axis }
  | { type: 'series'; series: Point[][]; joined: boolean; levels: PlotLine[]; x: Axis; y: Axis }
  | { type: 'points'; points: NamedPoint[]; joined: boolean; levels: PlotLine[]; x: Axis; y: Axis }
)

export interface NamedPoint {
  at: Point
  label?: string | undefined
  /** Of its y. */
  interval?: [low: number, high: number] | undefined
  tone?: 'good' | 'bad' | undefined
}

export interface Axis {
  label: string
  /** How its values read: as token counts, or as shares of 1. */
  unit?: 'tokens' | 'share'
}

export interface GridCell {
  at: Point
  text: string
  tone: 'good' | 'warn' | 'bad' | 'quiet'
}

export const tiles = (figures: Tiles['figures']): Tiles => ({ type: 'tiles', figures })

/** `false` when it has no row. */
export function tableOf(title: string, header: string[], rows: string[][], firstFigure = header.length): Table | false {
  return rows.length > 0 && { type: 'table', title, header, rows, firstFigure }
}

/** A figure from a result, in which `null` means not measured, and NaN is a string. */
export function figure(value: number | string | null | undefined, digits = 3): string {
  if (typeof value !== 'number') return value ?? '–'
  return Math.abs(value) >= 10 ** digits ? formatCount(Math.round(value)) : formatNumber(value, digits)
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`
}
