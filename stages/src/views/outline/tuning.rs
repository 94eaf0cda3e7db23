//! The numbers that decide what an outline shows.
//!
//! They trade an outline's length against how often it leads straight to the right section.
//! `bench/run navigation` measures both, and the snapshots in `stages/tests` show the effect.

/// Bytes of a line's summary: as it is now, once there is some room, and at most.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub shown: usize,
    pub brief: usize,
    pub most: usize,
}

impl Lengths {
    pub const NONE: Self = Self::fixed(0);

    pub const fn new(shown: usize, brief: usize, most: usize) -> Self {
        Self { shown, brief, most }
    }

    pub const fn fixed(bytes: usize) -> Self {
        Self::new(bytes, bytes, bytes)
    }
}

/// Sizes are in bytes, unless a name says otherwise.
pub(super) struct Tuning {
    // How the room is shared.
    /// Errors, cursors and totals come first, and leave only this much for sure to the structure.
    pub min_structure: usize,
    /// Of what is left after that, the list of changes takes at most one part in this many.
    pub changes_share: usize,
    /// Held back for summaries while headings and names are opened.
    pub summaries_percent: usize,
    /// A dominant child takes this much of its own share of the room from its siblings.
    pub dominant_percent: usize,
    /// A plan that overfills the room is made again with less: between these parts of the room less.
    pub smallest_retry_share: usize,
    pub largest_retry_share: usize,

    // What is opened.
    /// With less room, opening a section would tell nothing.
    pub min_opening_room: usize,
    /// A list of records that is not the main thing gets no more.
    pub side_list_room: usize,
    /// A child with this much of its parent is a mere wrapper's content.
    pub wrapper_percent: usize,
    pub max_indent: usize,
    /// A section of nothing but paragraphs is opened only if it is longer than this.
    pub long_read: usize,
    /// A section may take this many times its share of the room, if it can then name all its children.
    pub naming_overdraft: usize,
    /// Code is parsed at a few megabytes a second, so no more than this is parsed to open one tier.
    pub max_parsed_bytes: usize,

    // How a level is listed.
    /// More records than this are told better by a few ranges than by their names.
    pub max_named_records: usize,
    /// Up to this many children speak for themselves, without a summary of them all.
    pub few_children: usize,
    /// Up to this many headings or definitions of the main list come with their opening words.
    pub max_summarized: usize,
    /// More than a few titles are packed if they are this short on average.
    pub short_title: usize,
    /// More definitions than this go by their bare names.
    pub max_signatures: usize,
    pub max_record_ranges: usize,
    pub max_key_ranges: usize,
    pub max_ranges: usize,
    pub range_line: usize,
    pub packed_line: usize,
    /// A child stands out if it is this many times the mean, and one part in so many of its parent.
    pub landmark_times_mean: usize,
    pub landmark_share: usize,
    pub landmark_share_of_records: usize,
    /// A heading's lead-in that is longer than this gets a line of its own.
    pub short_lead: usize,

    // How long the parts of a line are.
    pub title: usize,
    /// A title that has given way to a bare name, on its own line and among others.
    pub bare_name: usize,
    pub packed_name: usize,
    /// The caps on summaries that are tried in turn, so that every child can be named.
    pub summary_caps: [usize; 4],
    /// A line without a title keeps this much of its summary, which is all that it has.
    pub min_untitled_summary: usize,
    /// And a line whose title differs from the others only by a number.
    pub min_deciding_summary: usize,
    /// A summary cut shorter than this tells nothing.
    pub min_useful_summary: usize,
    /// The brief length of a stage's summary.
    pub brief_stage_summary: usize,
    pub value_summary: Lengths,
    pub untitled_summary: Lengths,
    pub boilerplate_summary: Lengths,
    pub symbol_summary: Lengths,
    pub prose_summary: Lengths,
    pub other_summary: Lengths,
    /// Of a large section, taking all of it into account.
    pub digest_summary: Lengths,
    pub range_summary: Lengths,
    /// Of a record with a title: among a few, and among many.
    pub record_summary: Lengths,
    pub crowded_record_summary: Lengths,
    /// The notes above a level's lines: what it holds, a sample, and anything else.
    pub digest_note: usize,
    pub sample_note: usize,
    pub other_note: usize,
    /// With less room, a note is left out.
    pub min_note: usize,
    /// A highlight is cut rather than left out if it can have this much: the first, and any other.
    pub min_first_highlight: usize,
    pub min_highlight: usize,
}

pub(super) const TUNING: Tuning = Tuning {
    min_structure: 160,
    changes_share: 3,
    summaries_percent: 15,
    dominant_percent: 60,
    smallest_retry_share: 10,
    largest_retry_share: 3,

    min_opening_room: 120,
    side_list_room: 900,
    wrapper_percent: 90,
    max_indent: 10,
    long_read: 20_000,
    naming_overdraft: 3,
    max_parsed_bytes: 2 << 20,

    max_named_records: 40,
    few_children: 12,
    max_summarized: 12,
    short_title: 22,
    max_signatures: 30,
    max_record_ranges: 3,
    max_key_ranges: 6,
    max_ranges: 20,
    range_line: 110,
    packed_line: 240,
    landmark_times_mean: 3,
    landmark_share: 20,
    landmark_share_of_records: 4,
    short_lead: 1500,

    title: 120,
    bare_name: 60,
    packed_name: 48,
    summary_caps: [usize::MAX, 100, 40, 0],
    min_untitled_summary: 60,
    min_deciding_summary: 32,
    min_useful_summary: 48,
    brief_stage_summary: 200,
    value_summary: Lengths::new(160, 240, 420),
    untitled_summary: Lengths::new(80, 120, 120),
    boilerplate_summary: Lengths::new(0, 60, 60),
    symbol_summary: Lengths::new(0, 100, 100),
    prose_summary: Lengths::new(0, 90, 90),
    other_summary: Lengths::new(100, 160, 240),
    digest_summary: Lengths::new(240, 400, 600),
    range_summary: Lengths::new(160, 240, 240),
    record_summary: Lengths::new(60, 60, 160),
    crowded_record_summary: Lengths::fixed(60),
    digest_note: 600,
    sample_note: 700,
    other_note: 240,
    min_note: 50,
    min_first_highlight: 60,
    min_highlight: 420,
};

pub(super) fn percent_of(bytes: usize, percent: usize) -> usize {
    bytes * percent / 100
}
