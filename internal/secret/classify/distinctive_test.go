package classify

import (
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestFewRandomValuesPassForWords(t *testing.T) {
	const (
		lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
		draws                = 100_000
	)
	for name, alphabet := range map[string]string{
		"lower case": lower, "upper case": upper, "letters": lower + upper, "lower case and digits": lower + digits,
		"letters and digits": lower + upper + digits, "base64": lower + upper + digits + "-_", "hex": digits + "abcdef", "digits": digits,
		"with signs": lower + upper + digits + "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
	} {
		t.Run(name, func(t *testing.T) {
			for length, most := range map[int]int{12: draws / 900, 16: draws / 2500} {
				random, value, refused := rand.New(rand.NewPCG(1, 2)), make([]byte, length), 0
				for range draws {
					for i := range value {
						value[i] = alphabet[random.IntN(len(alphabet))]
					}
					if !IsDistinctive(string(value)) {
						refused++
					}
				}
				if t.Logf("%d characters: %d of %d", length, refused, draws); refused > most {
					t.Errorf("%d of %d values of %d characters pass for words, want at most %d", refused, draws, length, most)
				}
			}
		})
	}
}

func TestWordsAndPatternsAreNotDistinctive(t *testing.T) {
	for _, value := range strings.Fields(`administrator ADMINISTRATOR changeme1234 Password1234 my-secret-password MySecretPassword123
		development development1 correcthorsebatterystaple mysqlrootpassword minioadmin123 rabbitmqguest iloveyou1234 Summer2024!!
		geheimespasswort contraseña123 db01.prod.example.com ip-10-0-12-34.ec2.internal localhost:5432 192.168.100.200 us-east-1-prod
		2024-01-15T10:30:00Z 2024-01-15-1030 202401151030 123456789012 987654321098 111122223333 100000000000 qwertyuiop12 hunter2hunter2
		deadbeefcafebabe 9223372036854775807 18446744073709551615 1099511627776 86400000000000`) {
		if IsDistinctive(value) {
			t.Errorf("%q would be searched for everywhere", value)
		}
	}
}

func TestFewIdentifiersAreDistinctive(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/[gn]*/*/*.go"))
	identifier := regexp.MustCompile(`(?m)^(?:func|type|var|const) (\w{12,})`)
	var names []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range identifier.FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	if len(names) == 0 {
		t.Skip("Go's source is not here")
	}
	distinctive := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !IsDistinctive(name) })
	if t.Logf("%d of %d", len(distinctive), len(names)); 50*len(distinctive) > len(names) {
		t.Errorf("of %d identifiers, over 2%% would be searched for everywhere: %q", len(names), distinctive)
	}
}
