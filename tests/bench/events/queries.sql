SELECT count(*) FROM events WHERE campaign_id <> 0;

SELECT sum(load_ms), avg(screen_width), count(stay_seconds), sum(revenue), min(event_date), max(event_date) FROM events;

SELECT count(DISTINCT user_id) FROM events;

SELECT count(DISTINCT search_text) FROM events;

SELECT campaign_id, count(*) FROM events WHERE campaign_id <> 0 GROUP BY campaign_id ORDER BY 2 DESC;

SELECT region_id, count(*) AS views, avg(load_ms), count(DISTINCT user_id)
FROM events GROUP BY region_id ORDER BY views DESC LIMIT 10;

SELECT phone, browser, count(DISTINCT user_id) AS users, count(DISTINCT site_id)
FROM events WHERE phone <> '' GROUP BY phone, browser ORDER BY users DESC LIMIT 10;

SELECT search_engine, search_text, count(*) AS searches
FROM events WHERE search_text <> '' GROUP BY search_engine, search_text ORDER BY searches DESC LIMIT 10;

SELECT user_id, count(*) FROM events GROUP BY user_id ORDER BY 2 DESC LIMIT 10;

SELECT user_id, extract(hour FROM event_time) AS hour_of_day, search_text, count(*)
FROM events GROUP BY 1, 2, 3 ORDER BY 4 DESC LIMIT 10;

SELECT event_id, client_ip, count(*) AS copies, max(load_ms) AS slowest
FROM events GROUP BY event_id, client_ip ORDER BY copies DESC, slowest DESC, event_id LIMIT 10;

SELECT url, count(*) AS views FROM events GROUP BY url ORDER BY views DESC LIMIT 10;

SELECT count(*) FROM events WHERE url LIKE '%lighthouse%';

SELECT search_text, min(url), min(title), count(*) AS hits, count(DISTINCT user_id)
FROM events WHERE title LIKE '%CAMERA%' AND url NOT LIKE '%campaign=%' AND search_text <> ''
GROUP BY search_text ORDER BY hits DESC, search_text LIMIT 10;

SELECT country, count(*) FROM events WHERE title ILIKE '%sailing%jazz%' GROUP BY country;

SELECT regexp_replace(referer, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS host, count(*) AS visits, avg(length(referer))
FROM events WHERE referer <> '' GROUP BY host HAVING count(*) > 10 ORDER BY visits DESC LIMIT 25;

SELECT count(*) FROM events WHERE url ~ '^.*/(travel|holiday)/.*ref=[0-9]{3}.*$';

SELECT * FROM events WHERE url LIKE '%museum%' ORDER BY load_ms DESC, event_id LIMIT 10;

SELECT * FROM events WHERE search_text <> '' ORDER BY event_time DESC LIMIT 10;

SELECT search_text FROM events WHERE search_text <> '' ORDER BY search_text, event_time LIMIT 10;

SELECT date_trunc('minute', event_time) AS minute_start, count(*), count(*) FILTER (WHERE status >= 400)
FROM events WHERE event_time >= '2025-03-14 08:00' AND event_time < '2025-03-14 20:00' AND NOT is_refresh
GROUP BY 1 ORDER BY 1;

SELECT CASE WHEN search_engine = 0 THEN referer ELSE '' END AS source, title, count(*) AS views
FROM events WHERE site_id = 1 AND event_date BETWEEN '2025-03-10' AND '2025-03-16'
GROUP BY 1, 2 ORDER BY views DESC, 1, 2 LIMIT 20;

SELECT event_time, url FROM events WHERE user_id = $user ORDER BY event_time;

SELECT least(hits, 20) AS depth, count(*), avg(stayed), sum(spent)
FROM (SELECT count(*) AS hits, sum(stay_seconds) AS stayed, sum(revenue) AS spent FROM events GROUP BY session_id) sessions
GROUP BY 1 ORDER BY 1;

SELECT event_date, site_id, users FROM (
    SELECT event_date, site_id, count(DISTINCT user_id) AS users,
        rank() OVER (PARTITION BY event_date ORDER BY count(DISTINCT user_id) DESC) AS place
    FROM events WHERE event_type = 'click' GROUP BY event_date, site_id) ranked
WHERE place <= 3 ORDER BY event_date, place;
