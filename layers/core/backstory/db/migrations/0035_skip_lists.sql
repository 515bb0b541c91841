-- A sorted block's skip list; see index/blocks.py. Older blocks get theirs when their term is next compacted.
alter table postings add column skips bigint[];
