"""The store's format, as one SQL script for each version.

To change the format, add a script: a released one never changes. Scripts are split at
every semicolon, so none may stand inside a statement. A table that holds anything about
a person must name them in a column called `person`, because that is how a withdrawal
finds its rows.
"""

# SQLite keeps a script's text in the store's file, so a released one is not rewrapped.
# ruff: noqa: E501

# Written in the file's header, to tell a store from another program's database.
APPLICATION_ID = 0x5044494C  # "PDIL"

# The table `labels` holds people's groups.
MIGRATIONS = [
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE answers (
        key BLOB NOT NULL UNIQUE,
        person TEXT NOT NULL,
        task TEXT NOT NULL,
        status TEXT NOT NULL,
        text TEXT NOT NULL,
        tokens_in INTEGER NOT NULL,
        tokens_out INTEGER NOT NULL,
        likelihoods TEXT
    );
    CREATE TABLE batches (file TEXT PRIMARY KEY, model TEXT NOT NULL, batch TEXT);
    CREATE TABLE batched (key BLOB PRIMARY KEY, file TEXT NOT NULL, person TEXT NOT NULL, task TEXT NOT NULL);
    CREATE TABLE labels (
        person TEXT NOT NULL, attribute TEXT NOT NULL, label TEXT NOT NULL, source TEXT NOT NULL,
        PRIMARY KEY (person, attribute)
    );
    CREATE TABLE prompts (
        person TEXT NOT NULL, task TEXT NOT NULL, text TEXT NOT NULL, source TEXT NOT NULL,
        PRIMARY KEY (person, task)
    );
    CREATE TABLE imported_scores (
        person TEXT NOT NULL, model TEXT NOT NULL, task TEXT NOT NULL, dataset TEXT NOT NULL,
        metric TEXT NOT NULL, score REAL NOT NULL,
        PRIMARY KEY (person, model, task, dataset, metric)
    );
    CREATE TABLE participants (
        person TEXT PRIMARY KEY, consent TEXT NOT NULL, consented_at TEXT NOT NULL, finished_at TEXT
    );
    CREATE TABLE platform_ids (platform_id TEXT PRIMARY KEY, person TEXT NOT NULL, submission TEXT);
    CREATE TABLE visits (token TEXT PRIMARY KEY, person TEXT NOT NULL, trusted INTEGER NOT NULL);
    CREATE TABLE signals (
        person TEXT NOT NULL, task TEXT NOT NULL, visit TEXT NOT NULL, pasted INTEGER NOT NULL, seconds REAL NOT NULL,
        PRIMARY KEY (person, task)
    );
    CREATE TABLE flags (prompt TEXT NOT NULL, person TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (prompt, reason));
    CREATE TABLE reviews (
        prompt TEXT NOT NULL, reviewer TEXT NOT NULL, person TEXT NOT NULL, accepted INTEGER NOT NULL,
        reason TEXT NOT NULL, decided_at TEXT NOT NULL,
        PRIMARY KEY (prompt, reviewer)
    );
    CREATE TABLE marks (answer TEXT PRIMARY KEY, person TEXT NOT NULL, mark REAL NOT NULL);
    CREATE TABLE absent (person TEXT PRIMARY KEY);
    CREATE TABLE withdrawn (person_hash TEXT PRIMARY KEY);
    CREATE TABLE outputs (path TEXT PRIMARY KEY, kind TEXT NOT NULL);
    CREATE TABLE sheet_rows (row TEXT PRIMARY KEY, person TEXT NOT NULL);
    INSERT INTO facts VALUES ('salt', '"' || lower(hex(randomblob(16))) || '"');
    """,
    # `asked_at` is in seconds since 1970. `command` is the same for all the answers that
    # one command got, and higher for a later one. Format 1 recorded neither.
    # A visit's `seen_at` is in those seconds too. A draft's `visit` is empty if all of
    # the person's trusted visits share it.
    # Format 1 took likelihoods of NaN for answers. As failures, they are asked again.
    """
    ALTER TABLE answers ADD COLUMN asked_at INTEGER;
    ALTER TABLE answers ADD COLUMN channel TEXT NOT NULL DEFAULT 'content';
    ALTER TABLE answers ADD COLUMN conversation TEXT NOT NULL DEFAULT '';
    ALTER TABLE answers ADD COLUMN command INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE aliases (alias TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (person, alias));
    ALTER TABLE visits ADD COLUMN seen_at REAL;
    ALTER TABLE visits ADD COLUMN remembered INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX platform_ids_by_person ON platform_ids (person);
    CREATE TABLE logged (person TEXT PRIMARY KEY);
    CREATE TABLE drafts (
        person TEXT NOT NULL, page TEXT NOT NULL, visit TEXT NOT NULL,
        text TEXT, revision INTEGER NOT NULL, pasted INTEGER NOT NULL, seconds REAL NOT NULL,
        PRIMARY KEY (person, page, visit)
    );
    UPDATE answers SET status = 'failed', text = 'The likelihoods were NaN.', likelihoods = NULL
        WHERE instr(likelihoods, 'NaN');
    """,
]
