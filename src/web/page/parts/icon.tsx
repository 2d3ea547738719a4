const DRAWINGS = {
  run: 'M3 12h4l3-7 4 14 3-7h4',
  memory: 'M12 4 3 9l9 5 9-5zM3 14l9 5 9-5',
  sessions: 'M4 5h16v11H10l-4 4v-4H4z',
  settings: 'M4 8h8m4 0h4M4 16h4m4 0h8M14 5v6M10 13v6',
  good: 'M5 13l4 4L19 7',
  bad: 'M6 6l12 12M18 6 6 18',
  open: 'M12 5a7 7 0 1 0 .01 0',
  half: 'M12 5a7 7 0 1 0 .01 0M12 8v4l3 2',
  advisory: 'M6 12h12',
  theme: 'M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10',
  previous: 'M14 6l-6 6 6 6',
  next: 'M10 6l6 6-6 6',
};

export type IconName = keyof typeof DRAWINGS;

/** With a `label` it carries meaning; without, it only decorates. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 24 24" role="img" aria-label={label} aria-hidden={!label}>
      {label && <title>{label}</title>}
      <path d={DRAWINGS[name]} />
    </svg>
  );
}
