-- The default segmenter was jieba. Today's cuts text alike, so a classifier need not be fitted again.
UPDATE settings SET value = json_replace(value, '$.made_for[2]', 'rjieba')
WHERE name = 'classifier' AND NOT EXISTS (SELECT * FROM settings WHERE name = 'segmenter');
