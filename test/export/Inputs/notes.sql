select depth || ' ' || name from slice where track_id in (select id from thread_track)
order by ts, id;

select 'span ' || name from slice where track_id not in (select id from thread_track) order by ts;

select 'span load ends while parse is open' from slice load, slice parse
where load.name = 'load' and parse.name = 'parse'
  and load.ts + load.dur between parse.ts and parse.ts + parse.dur;

select name || ' ' || value from counter join counter_track on track_id = counter_track.id
order by ts;

select name || ' ' || key || ' ' || value from detail
where (name = 'fail' and key in ('exit', 'exception.type'))
   or (name like '[thrown]%' and key = 'exception.message')
order by name desc, key;
