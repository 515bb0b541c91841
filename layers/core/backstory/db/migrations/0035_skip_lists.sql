-- A sorted block's skip list; see index/blocks.py. Older blocks get theirs when their term is next compacted.
alter table postings add column skips bigint[];
alter table postings alter skips set storage plain;  -- or it is stored apart from its large row
