package cases

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
)

type object = map[string]any

// publication is a line of a catalogue: "role OWNER.NAME VERSION [DEPENDENCY…]" or "collection NS.NAME VERSION
// [NS.NAME:RANGE…]". The kind "corrupt" is a collection that is served with the wrong checksum.
type publication struct {
	kind, name, version string
	dependencies        []string
}

// galaxyServer follows Galaxy NG's documented API. Its pages hold two items, and it is busy once.
type galaxyServer struct {
	releases []publication
	wasBusy  atomic.Bool
}

// startGalaxy is `galaxy VARIABLE CATALOGUE [TOKEN]`. It puts the address of a loopback server in the variable.
func startGalaxy(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: galaxy VARIABLE CATALOGUE [TOKEN]")
	}
	g := &galaxyServer{}
	for line := range strings.Lines(ts.ReadFile(args[1])) {
		words := strings.Fields(line)
		g.releases = append(g.releases, publication{words[0], words[1], words[2], words[3:]})
	}
	routes := g.routes()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(args) > 2 && r.Header.Get("Authorization") != "Token "+args[2] {
			refuse(w, http.StatusUnauthorized, "Invalid token.")
		} else {
			routes.ServeHTTP(w, r)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL)
}

func encode(v any) []byte {
	encoded, _ := json.Marshal(v)
	return encoded
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Retry-After", "0")
	w.WriteHeader(status)
	_, _ = w.Write(encode(object{"errors": []object{{"status": strconv.Itoa(status), "code": "refused", "detail": detail}}}))
}

func (g *galaxyServer) routes() *http.ServeMux {
	mux := http.NewServeMux()
	handle := func(path string, answer func(*http.Request, []publication) []byte) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			name := strings.Trim(r.PathValue("owner")+"."+r.PathValue("name"), ".")
			if index, err := strconv.Atoi(r.PathValue("id")); err == nil {
				name = g.releases[index-1].name
			}
			matching := slices.DeleteFunc(slices.Clone(g.releases), func(each publication) bool {
				return name != "" && each.name != name || r.PathValue("version") != "" && each.version != r.PathValue("version")
			})
			if len(matching) == 0 {
				refuse(w, http.StatusNotFound, "Not found.")
			} else if path == "/api/v1/roles/{$}" && !g.wasBusy.Swap(true) { // Ansible's cache fails on a retry elsewhere
				refuse(w, http.StatusTooManyRequests, "Slow down.")
			} else {
				_, _ = w.Write(answer(r, matching))
			}
		})
	}
	const collection = "/api/v3/collections/{owner}/{name}/"
	handle("/api/{$}", func(*http.Request, []publication) []byte {
		return encode(object{"available_versions": object{"v1": "v1/", "v3": "v3/"}})
	})
	handle(collection+"{$}", func(*http.Request, []publication) []byte { return encode(object{"updated_at": "2024-01-01T00:00:00Z"}) })
	handle(collection+"versions/{$}", func(r *http.Request, all []publication) []byte {
		items, next := page(r, all)
		return encode(object{"data": items, "links": object{"next": next}})
	})
	handle(collection+"versions/{version}/{$}", func(r *http.Request, one []publication) []byte { return encode(one[0].describe(r)) })
	handle("/download/{owner}/{name}/{version}/{file}", func(_ *http.Request, one []publication) []byte { return one[0].archive() })
	handle("/api/v1/roles/{$}", func(r *http.Request, all []publication) []byte {
		results, name := []object{}, r.FormValue("owner__username")+"."+r.FormValue("name")
		if i := slices.IndexFunc(all, func(each publication) bool { return each.name == name }); i >= 0 {
			results = append(results, object{"id": i + 1, "github_branch": nil})
		}
		return encode(object{"results": results})
	})
	handle("/api/v1/roles/{id}/versions/{$}", func(r *http.Request, all []publication) []byte {
		items, next := page(r, all)
		return encode(object{"results": items, "next_link": next})
	})
	return mux
}

func page(r *http.Request, all []publication) (items []object, next any) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	for _, each := range all[offset:min(offset+2, len(all))] {
		items = append(items, object{"name": each.version, "version": each.version, "download_url": each.address(r)})
	}
	if offset+2 < len(all) {
		next = fmt.Sprintf("%s?offset=%d", r.URL.Path, offset+2)
	}
	return items, next
}

func (e publication) address(r *http.Request) string {
	return fmt.Sprintf("http://%s/download/%s/%s/%s-%[3]s.tar.gz", r.Host, strings.Replace(e.name, ".", "/", 1), e.version, e.name)
}

func (e publication) info() object {
	namespace, name, _ := strings.Cut(e.name, ".")
	dependencies := object{}
	for _, dependency := range e.dependencies {
		other, versions, _ := strings.Cut(dependency, ":")
		dependencies[other] = versions
	}
	return object{"namespace": namespace, "name": name, "version": e.version, "dependencies": dependencies}
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (e publication) describe(r *http.Request) object {
	info, sum := e.info(), checksum(e.archive())
	if e.kind == "corrupt" {
		sum = checksum(nil)
	}
	return object{
		"namespace": object{"name": info["namespace"]}, "collection": object{"name": info["name"]}, "version": e.version,
		"href": r.URL.Path, "download_url": e.address(r), "artifact": object{"sha256": sum}, "metadata": info, "signatures": []object{},
	}
}

func (e publication) archive() []byte {
	version := []byte(e.version + "\n")
	files := map[string][]byte{"top/meta/main.yml": encode(object{"dependencies": e.dependencies}), "top/VERSION": version}
	if e.kind != "role" {
		record := func(name string, content []byte) object {
			return object{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": checksum(content), "format": 1}
		}
		listing := encode(object{"files": []object{record("VERSION", version)}, "format": 1})
		manifest := encode(object{"collection_info": e.info(), "file_manifest_file": record("FILES.json", listing), "format": 1})
		files = map[string][]byte{"VERSION": version, "FILES.json": listing, "MANIFEST.json": manifest}
	}
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	entries := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = entries.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}) // a buffer can't fail
		_, _ = entries.Write(files[name])
	}
	_, _ = entries.Close(), compressor.Close()
	return archive.Bytes()
}
